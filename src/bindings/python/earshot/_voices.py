"""Speech detection, embeddings, and the extraction of one voice."""

from dataclasses import dataclass, field
from typing import NamedTuple

from . import _native
from ._audio import Audio, Path, Progress, Samples, is_path, open_audio
from ._native import Error


class Model(_native.Model):
    """Weights in place of the built-in ones: a result of earshot-train, or for `speaker` also CAM++."""

    def __init__(self, *, extractor: Path | None = None, speaker: Path | None = None) -> None:
        super().__init__(extractor, speaker)


class Voice(_native.Voice):
    """One person's voice, from 0.5 s to 10 minutes of it, or from the path of a voice profile."""

    def __init__(self, audio: Audio, rate: int | None = None, *, model: Model | None = None) -> None:
        if is_path(audio) and rate is None:
            super().__init__(audio, model)
        else:
            super().__init__(open_audio(audio, rate), model)


class Interval(NamedTuple):
    start_s: float
    end_s: float


class Activity(NamedTuple):
    speech: list[Interval]
    overlap: list[Interval]
    """Where two or more talk."""


class Extraction(NamedTuple):
    samples: Samples
    """One channel, with the input's rate, length and alignment."""
    speech: list[Interval]
    """When the person talks. If it is empty, the samples are silence."""
    probability: float
    """That the voice most like theirs in the recording is theirs."""


@dataclass(frozen=True, eq=False)
class Embedding:
    values: Samples = field(repr=False)
    """Of unit length."""
    speech_s: float
    """How much speech it stands on."""
    model: Model | None = None


def as_voice(voice: Voice | Path, model: Model | None = None) -> Voice:
    if isinstance(voice, Voice):
        return voice
    if not is_path(voice):
        raise TypeError("a voice is a path or a Voice, such as earshot.Voice(samples, rate)")
    return Voice(voice, model=model)


def detect_speech(
    audio: Audio,
    rate: int | None = None,
    *,
    fast: bool = False,
    threads: int = 1,
    progress: Progress | None = None,
) -> Activity:
    """Finds speech and overlap in the mean of the channels. Music, applause and tones are not speech."""
    speech, overlap = _native.detect_speech(open_audio(audio, rate), fast, threads, progress)
    return Activity([Interval(*part) for part in speech], [Interval(*part) for part in overlap])


def embed(
    audio: Audio,
    rate: int | None = None,
    *,
    model: Model | None = None,
    fast: bool = False,
    threads: int = 1,
    progress: Progress | None = None,
) -> Embedding:
    """Turns the speech of a recording, less any overlap, into a vector."""
    return Embedding(*_native.embed(open_audio(audio, rate), model, fast, threads, progress), model)


def same_speaker_probability(first: Embedding, second: Embedding) -> float:
    """The probability that both are of one person, if that was as likely as not beforehand."""
    if first.model is not second.model:
        raise Error("the embeddings must be of one Model")
    return _native.same_speaker_probability(
        first.values, first.speech_s, second.values, second.speech_s, first.model
    )


def extract(
    audio: Audio,
    rate: int | None = None,
    *,
    voice: Voice | Path,
    fast: bool = False,
    threads: int = 1,
    progress: Progress | None = None,
) -> Extraction:
    """Gives one person's voice alone, and tells whether and when they talk."""
    options = _native.PipelineOptions(None, None, [], None, None, None, None, {}, None, fast, threads)
    samples, speech, probability = _native.extract(
        open_audio(audio, rate), as_voice(voice), options, progress
    )
    return Extraction(samples, [Interval(*part) for part in speech], probability)
