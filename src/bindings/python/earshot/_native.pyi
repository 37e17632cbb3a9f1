import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, Never, TypeAlias, type_check_only

import numpy as np
from numpy.typing import ArrayLike, NDArray

_Path: TypeAlias = str | os.PathLike[str]
_Samples: TypeAlias = NDArray[np.float32]
_Progress: TypeAlias = Callable[[float], object] | None
_Turn: TypeAlias = tuple[float, float, str]
_Intervals: TypeAlias = list[tuple[float, float]]
_Found: TypeAlias = tuple[
    list[_Turn],
    list[tuple[str, float | None, int | None]],
    Literal["voice", "place", "channel"],
    dict[str, dict[str, float]],
    bool,
]

__version__: str

@type_check_only
class _Pybind11Type(type): ...

class Error(Exception): ...

class Source(metaclass=_Pybind11Type):
    def __init__(self, *args: Never, **kwargs: Never) -> None: ...
    @property
    def rate(self) -> int: ...
    @property
    def channels(self) -> int: ...
    @property
    def frames(self) -> int | None: ...

def open_file(path: _Path, /) -> Source: ...
def open_array(samples: _Samples, rate: int, /) -> Source: ...
def read(source: Source, /) -> _Samples: ...
def write(path: _Path, source: Source, /) -> None: ...

class EnhanceOptions(metaclass=_Pybind11Type):
    def __init__(
        self,
        method: str,
        max_attenuation_db: float | None,
        hop_ms: float | None,
        link: str,
        model: _Path | None,
        dereverb: bool,
        look_ahead: bool,
        /,
    ) -> None: ...

def enhance(source: Source, options: EnhanceOptions, threads: int, progress: _Progress, /) -> _Samples: ...

class Stream(metaclass=_Pybind11Type):
    def __init__(self, rate: int, channels: int, options: EnhanceOptions, /) -> None: ...
    def process(self, block: ArrayLike, /) -> _Samples: ...
    def reset(self) -> None: ...
    def set_max_attenuation_db(self, decibels: float, /) -> None: ...
    @property
    def latency_frames(self) -> int: ...
    @property
    def hop_frames(self) -> int: ...
    @property
    def speech_probability(self) -> float | None: ...

class Model(metaclass=_Pybind11Type):
    def __init__(self, extractor: _Path | None, speaker: _Path | None, /) -> None: ...

class Voice(metaclass=_Pybind11Type):
    def __init__(self, audio: Source | _Path, model: Model | None, /) -> None: ...

def detect_speech(
    source: Source, fast: bool, threads: int, progress: _Progress, /
) -> tuple[_Intervals, _Intervals]: ...
def embed(
    source: Source, model: Model | None, fast: bool, threads: int, progress: _Progress, /
) -> tuple[_Samples, float]: ...
def same_speaker_probability(
    first: _Samples, first_s: float, second: _Samples, second_s: float, model: Model | None, /
) -> float: ...

class PipelineOptions(metaclass=_Pybind11Type):
    def __init__(
        self,
        array: _Path | Sequence[Sequence[float] | None] | NDArray[Any] | None,
        dictionary: _Path | None,
        seats_deg: Sequence[float],
        speakers: int | None,
        min_speakers: int | None,
        max_speakers: int | None,
        by: str | None,
        voices: Mapping[str, Voice],
        model: Model | None,
        fast: bool,
        threads: int,
        /,
    ) -> None: ...

def diarize(source: Source, options: PipelineOptions, progress: _Progress, /) -> _Found: ...
def separate(
    source: Source, turns: list[_Turn] | None, options: PipelineOptions, progress: _Progress, /
) -> tuple[dict[str, _Samples], _Found]: ...
def extract(
    source: Source, voice: Voice, options: PipelineOptions, progress: _Progress, /
) -> tuple[_Samples, _Intervals, float]: ...

class Annotation(metaclass=_Pybind11Type):
    def __init__(self, turns: list[_Turn], transcript: bytes | None, is_text: bool, /) -> None: ...
    def segments(self) -> list[tuple[float, float, str, str, list[tuple[float, float, str]]]]: ...
    def write(self, path: _Path, seconds: float, /) -> None: ...
