"""Speech enhancement, diarization and extraction, on NumPy arrays or files.

An array has the shape (frames,) or (frames, channels), and comes with its rate. A path comes alone.
"""

from ._audio import AudioInfo, info, read, write
from ._diarize import Diarization, DiarizeOptions, Separation, Speaker, Turn, diarize, separate
from ._enhance import Enhancer, enhance
from ._native import Error, __version__
from ._transcripts import Segment, Word, assign_speakers, write_timeline
from ._voices import (
    Activity,
    Embedding,
    Extraction,
    Interval,
    Model,
    Voice,
    detect_speech,
    embed,
    extract,
    same_speaker_probability,
)

__all__ = [
    "Activity",
    "AudioInfo",
    "Diarization",
    "DiarizeOptions",
    "Embedding",
    "Enhancer",
    "Error",
    "Extraction",
    "Interval",
    "Model",
    "Segment",
    "Separation",
    "Speaker",
    "Turn",
    "Voice",
    "Word",
    "__version__",
    "assign_speakers",
    "detect_speech",
    "diarize",
    "embed",
    "enhance",
    "extract",
    "info",
    "read",
    "same_speaker_probability",
    "separate",
    "write",
    "write_timeline",
]
