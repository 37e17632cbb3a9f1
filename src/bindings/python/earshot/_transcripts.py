"""Who said what, and timelines as files."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

from . import _native
from ._audio import Path

Transcript: TypeAlias = Path | Mapping[str, Any]
Turns: TypeAlias = Iterable[tuple[float, float, str]]


class Word(NamedTuple):
    start_s: float
    end_s: float
    text: str
    """With its punctuation, and with the white space before it."""


class Segment(NamedTuple):
    start_s: float
    end_s: float
    speaker: str
    text: str
    words: list[Word]
    """Empty if their times are not known."""


def _annotation(turns: Turns, transcript: Transcript | None) -> _native.Annotation:
    if transcript is None:
        return _native.Annotation(list(turns), None, False)
    if isinstance(transcript, str | os.PathLike):
        return _native.Annotation(list(turns), os.fsencode(transcript), False)
    # A recognizer's times may be NumPy's scalars.
    return _native.Annotation(list(turns), json.dumps(transcript, default=float).encode(), True)


def assign_speakers(transcript: Transcript, turns: Turns) -> list[Segment]:
    """Gives each segment its speaker, and splits one with word times where the speaker changes.

    `transcript` is the path of SRT, WebVTT or a recognizer's JSON, or the dictionary that Whisper returns.
    """
    return [
        Segment(start_s, end_s, speaker, text, [Word(*word) for word in words])
        for start_s, end_s, speaker, text, words in _annotation(turns, transcript).segments()
    ]


def write_timeline(
    path: Path, turns: Turns, *, transcript: Transcript | None = None, seconds: float = 0
) -> None:
    """Writes .rttm, .json, .srt, .vtt, .csv, .txt (Audacity) or .TextGrid, with the words of `transcript`.

    A TextGrid runs up to `seconds`, if the turns end earlier.
    """
    _annotation(turns, transcript).write(path, seconds)
