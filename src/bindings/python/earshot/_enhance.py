"""Noise removal."""

from typing import Literal, TypeAlias

import numpy as np

from . import _native
from ._audio import Audio, Path, Progress, Samples, is_path, open_audio, whole_rate

Method: TypeAlias = Literal["neural", "phase", "amplitude"]
Link: TypeAlias = Literal["auto", "always", "never"]


def enhance(
    audio: Audio,
    rate: int | None = None,
    *,
    max_attenuation_db: float | None = None,
    method: Method = "neural",
    hop_ms: float | None = None,
    link: Link = "auto",
    model: Path | None = None,
    dereverb: bool = False,
    look_ahead: bool = True,
    threads: int = 1,
    progress: Progress | None = None,
) -> Samples:
    """Removes noise. The result has the input's rate, shape and alignment.

    `max_attenuation_db`, from 0 to 60, is the strength: by default 45, or 18 without the network.
    `dereverb` takes the room's late reverberation out too. Without `look_ahead`, it gives what a stream does.
    """
    options = _native.EnhanceOptions(method, max_attenuation_db, hop_ms, link, model, dereverb, look_ahead)
    if is_path(audio):
        return _native.enhance(open_audio(audio, rate), options, threads, progress)
    array = np.asarray(audio)
    return _native.enhance(open_audio(array, rate), options, threads, progress).reshape(array.shape)


class Enhancer(_native.Stream):
    """Removes noise from a stream of blocks, each with the shape (frames, channels), or (frames,) for one.

    The options are those of `enhance`. Calls from several threads take turns.
    """

    def __init__(
        self,
        rate: int,
        channels: int = 1,
        *,
        max_attenuation_db: float | None = None,
        method: Method = "neural",
        hop_ms: float | None = None,
        link: Link = "auto",
        model: Path | None = None,
        dereverb: bool = False,
    ) -> None:
        options = _native.EnhanceOptions(method, max_attenuation_db, hop_ms, link, model, dereverb, False)
        super().__init__(whole_rate(rate), channels, options)
