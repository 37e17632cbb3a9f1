"""Arrays and files as the library's sources."""

import os
from collections.abc import Callable
from typing import NamedTuple, TypeAlias, TypeGuard

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._native import Error

Path: TypeAlias = str | os.PathLike[str]
Audio: TypeAlias = Path | ArrayLike
Samples: TypeAlias = NDArray[np.float32]
Progress: TypeAlias = Callable[[float], object]

_MAX_CHANNELS = 64
# Silence and full scale, as in WAV files.
_INTEGER_SCALES = {"uint8": (128, 2**7), "int16": (0, 2**15), "int32": (0, 2**31)}


class AudioInfo(NamedTuple):
    rate: int
    channels: int
    frames: int | None
    """None if only reading the whole file would tell."""


def as_samples(audio: object) -> Samples:
    """Contiguous float32 with full scale at 1. It copies only if it must."""
    array = np.asarray(audio)
    if array.dtype.kind == "f":
        return np.asarray(array, np.float32, order="C")
    if array.dtype.name not in _INTEGER_SCALES:
        raise Error(f"the samples are {array.dtype}; they must be floats, int16, int32 or uint8")
    silence, full_scale = _INTEGER_SCALES[array.dtype.name]
    samples = array.astype(np.float32, order="C")
    samples -= silence
    samples /= full_scale
    return samples


def whole_rate(rate: float) -> int:
    if not (abs(rate) < 2**31 and rate == int(rate)):
        raise Error(f"the sample rate in Hz is {rate}; it must be a whole number, such as 16000")
    return int(rate)


def is_path(audio: object) -> TypeGuard[Path]:
    return isinstance(audio, str) or hasattr(audio, "__fspath__")  # quicker than os.PathLike


def open_audio(audio: Audio, rate: int | None) -> _native.Source:
    if is_path(audio):
        source = _native.open_file(audio)
        if rate not in (None, source.rate):
            raise Error(f"{os.fspath(audio)} has {source.rate} Hz, not {rate}; a file needs no rate")
        return source
    if rate is None:
        raise Error("an array needs its sample rate")
    samples = as_samples(audio)
    shape = samples.shape
    if len(shape) not in (1, 2) or shape[1:] > (_MAX_CHANNELS,) or 0 < shape[0] < shape[-1]:
        hint = " If the channels come first, pass samples.T." if len(shape) == 2 else ""
        raise Error(f"the samples have the shape {shape}; it must be (frames,) or (frames, channels).{hint}")
    return _native.open_array(samples, whole_rate(rate))


def info(path: Path) -> AudioInfo:
    """The rate, channels and length of a file."""
    source = _native.open_file(path)
    return AudioInfo(source.rate, source.channels, source.frames)


def read(path: Path) -> tuple[Samples, int]:
    """The samples and the rate of an audio or video file. One channel has the shape (frames,)."""
    source = _native.open_file(path)
    return _native.read(source), source.rate


def write(path: Path, samples: ArrayLike, rate: int) -> None:
    """Writes a file, whole or not at all. The extension picks the format."""
    _native.write(path, open_audio(samples, rate))
