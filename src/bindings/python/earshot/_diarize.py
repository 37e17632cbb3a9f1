"""Who spoke when, and a track for each speaker."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias, TypedDict, Unpack

from numpy.typing import NDArray

from . import _native
from ._audio import Audio, Path, Progress, Samples, open_audio
from ._voices import Model, Voice, as_voice

Cue: TypeAlias = Literal["voice", "place", "channel"]
Positions: TypeAlias = Sequence[Sequence[float] | None] | NDArray[Any]


class Turn(NamedTuple):
    start_s: float
    end_s: float
    speaker: str


class Speaker(NamedTuple):
    name: str
    azimuth_deg: float | None
    """With an array: counter-clockwise from +x."""
    channel: int | None
    """From 0, if channels told the speakers apart."""


@dataclass(frozen=True)
class Diarization:
    turns: list[Turn]
    """Those of different speakers may overlap."""
    speakers: list[Speaker]
    by: Cue
    """What told the speakers apart."""
    voice_scores: dict[str, dict[str, float]]
    """For each speaker, the probability that they are each of the given `voices`."""
    fits_geometry: bool
    """False if the sound is unlike what the given array would hear. The rest is then unreliable."""


class Separation(NamedTuple):
    tracks: dict[str, Samples]
    """By speaker: one channel, with the input's rate, length and alignment."""
    turns: list[Turn]


class DiarizeOptions(TypedDict, total=False):
    speakers: int | None
    """How many people there are. By default they are counted."""
    min_speakers: int | None
    max_speakers: int | None
    voices: Mapping[str, Voice | Path] | None
    """Speakers who sound like these get their names."""
    array: Path | Positions | None
    """A preset, a file, or (x, y, z) in metres for each channel, with None for one that is no microphone."""
    dictionary: Path | None
    """A result of earshot-calibrate."""
    seats_deg: Sequence[float] | None
    by: Cue | None
    """By default it is chosen from the speech."""
    model: Model | None
    fast: bool
    threads: int


def _native_options(options: DiarizeOptions) -> _native.PipelineOptions:
    if unknown := options.keys() - DiarizeOptions.__optional_keys__:
        known = ", ".join(DiarizeOptions.__annotations__)
        raise TypeError(f"there is no option {min(unknown)}; there are {known}")
    model = options.get("model")
    seats_deg = options.get("seats_deg")
    return _native.PipelineOptions(
        options.get("array"),
        options.get("dictionary"),
        [] if seats_deg is None else seats_deg,
        options.get("speakers"),
        options.get("min_speakers"),
        options.get("max_speakers"),
        options.get("by"),
        {name: as_voice(voice, model) for name, voice in (options.get("voices") or {}).items()},
        model,
        options.get("fast", False),
        options.get("threads", 1),
    )


def _diarization(found: "_native._Found") -> Diarization:
    turns, speakers, by, voice_scores, fits_geometry = found
    if not fits_geometry:
        warnings.warn(
            "the sound fits the array badly; check the preset, the order of the channels, and that positions "
            "are in metres",
            stacklevel=3,
        )
    return Diarization(
        [Turn(*turn) for turn in turns],
        [Speaker(*speaker) for speaker in speakers],
        by,
        voice_scores,
        fits_geometry,
    )


def diarize(
    audio: Audio,
    rate: int | None = None,
    *,
    progress: Progress | None = None,
    **options: Unpack[DiarizeOptions],
) -> Diarization:
    """Tells who spoke when: by channel or place with several microphones, and by voice with one.

    See `DiarizeOptions`.
    """
    return _diarization(_native.diarize(open_audio(audio, rate), _native_options(options), progress))


def separate(
    audio: Audio,
    rate: int | None = None,
    *,
    turns: Iterable[tuple[float, float, str]] | None = None,
    progress: Progress | None = None,
    **options: Unpack[DiarizeOptions],
) -> Separation:
    """Diarizes with `DiarizeOptions`, and gives a track for each speaker.

    Given `turns`, it takes them as they are, and separates the mean of the channels by voice.
    """
    if turns is not None:
        turns = list(turns)
        if unused := options.keys() - {"model", "fast", "threads"}:
            raise TypeError(f"turns exclude {min(unused)}")
    tracks, found = _native.separate(open_audio(audio, rate), turns, _native_options(options), progress)
    return Separation(tracks, _diarization(found).turns)
