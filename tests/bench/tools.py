#!/usr/bin/env python3
"""Time each tool and mode on a clip, a long recording and a folder of clips, and print a table.

The scenes come from earshot-simulate. A cell has times real time by the clock, or for one clip the
milliseconds that the process took, and then its peak memory in MB. It needs ffmpeg and GNU time.
"""

import argparse
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

CLIP_S = 2
ENROL = "extract --enroll voice.wav"
MODES = {
    "enhance": "noisy",
    "enhance --method phase": "noisy",
    "enhance --method amplitude": "noisy",
    "diarize --array ami": "meetings",
    "diarize --array ami --online": "meetings",
    "diarize --array ami --separate": "meetings",
    "diarize --format json": "meetings",
    "diarize": "conversations",
    "diarize --fast": "conversations",
    "embed": "conversations",
    ENROL: "conversations",
    f"{ENROL} --fast": "conversations",
    "extract": "conversations",
}


def make_inputs(folder: Path, kind: str, args: argparse.Namespace) -> None:
    scene = folder / kind
    array = ["--array", "ami"] if kind == "meetings" else []
    simulate = [args.tools / "earshot-simulate", kind, "--speech", args.speech, "--seconds", "120", *array]
    subprocess.run([*simulate, "--count", "1", "-o", scene], check=True)
    source = next((scene / "mixtures").iterdir())
    for name, seconds in (("clip.wav", CLIP_S), ("long.wav", args.seconds)):
        cut = ["-ss", "5", "-t", str(seconds), "-ar", str(args.rate), "-rf64", "auto", scene / name]
        subprocess.run(["ffmpeg", "-v", "error", "-stream_loop", "-1", "-i", source, *cut], check=True)
    (scene / "clips").mkdir()
    for number in range(args.files):
        (scene / "clips" / f"{number}.wav").hardlink_to(scene / "clip.wav")
    if kind == "conversations":
        shutil.copy(min((scene / "enrolments").rglob("*.wav")), folder / "voice.wav")


def measure(folder: Path, mode: str, source: str, args: argparse.Namespace) -> tuple[float, int]:
    tool, *flags = mode.split()
    command = [args.tools / f"earshot-{tool}", source, *flags, "-q", "-o", "out/", "--threads", args.threads]
    start = time.perf_counter()
    subprocess.run(["time", "-f", "%M", "-o", "peak", *command], cwd=folder, check=True)
    seconds = time.perf_counter() - start
    shutil.rmtree(folder / "out")
    return seconds, round(int((folder / "peak").read_text()) / 1000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tools", type=lambda name: Path(name).resolve(), help="a build's bin folder")
    parser.add_argument("speech", type=Path, help="a folder with a folder for each speaker")
    parser.add_argument("--rate", type=int, default=16000)
    parser.add_argument("--threads", default="1")
    parser.add_argument("--seconds", type=int, default=3600, help="of the long recording")
    parser.add_argument("--files", type=int, default=5000, help="in the folder")
    parser.add_argument("--repeats", type=int, default=2, help="of the long recording; the best counts")
    parser.add_argument("--only", default="", help="a regular expression for the modes to time")
    args = parser.parse_args()
    modes = {mode: kind for mode, kind in MODES.items() if re.search(args.only, mode)}
    print(f"| Mode | {CLIP_S} s | {args.seconds} s | {args.files} clips |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for kind in set(modes.values()):
            make_inputs(folder, kind, args)
        for mode, kind in modes.items():
            clip = min(measure(folder, mode, f"{kind}/clip.wav", args) for _ in range(7))
            long = min(measure(folder, mode, f"{kind}/long.wav", args) for _ in range(args.repeats))
            many = measure(folder, mode, f"{kind}/clips", args)
            cells = [
                f"{1000 * clip[0]:.0f} ms; {clip[1]}",
                f"{args.seconds / long[0]:.0f}; {long[1]}",
                f"{args.files * CLIP_S / many[0]:.0f}; {many[1]}",
            ]
            print(f"| `{mode}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
