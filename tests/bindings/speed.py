"""Times each interface against C++, by CPU time, in turns in one process.

cmake --build build --target binding-speed
PYTHONPATH=$PWD/build/python /usr/bin/python3 tests/bindings/speed.py
"""

import ctypes
import os
import statistics
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

import earshot

BUILD = Path(earshot.__file__).parents[2]
# The job, its seconds of audio, its rate, the number of rounds, and the interfaces beside Python.
CASES = [
    ("stream", 10, 16000, 31, ["C", "plug-in", "with KISS FFT"]),
    ("stream", 10, 48000, 31, ["C", "plug-in", "with KISS FFT"]),
    ("enhance", 1, 16000, 101, ["C"]),
    ("enhance", 1800, 16000, 5, ["C"]),
    ("diarize", 5, 16000, 11, []),
    ("diarize", 300, 16000, 3, []),
    ("embed", 5, 16000, 11, []),
    ("extract", 5, 16000, 11, []),
]


def in_python(job: str, samples: np.ndarray, rate: int, voice: earshot.Voice) -> float:
    if job == "stream":
        process, blocks = earshot.Enhancer(rate).process, list(samples.reshape(-1, rate // 100))
        start = time.process_time()
        for block in blocks:
            process(block)
    else:
        start = time.process_time()
        getattr(earshot, job)(samples, rate, **({"voice": voice} if job == "extract" else {}))
    return time.process_time() - start


def main() -> None:
    in_native = ctypes.CDLL(BUILD / "tests/bindings/libbinding-speed.so").cpu_seconds
    in_native.restype = ctypes.c_double
    plugins = {
        name: ctypes.CDLL(BUILD / folder / "earshot.so").ladspa_descriptor
        for name, folder in [("plug-in", "lib/ladspa"), ("with KISS FFT", "tests/bindings/kiss")]
    }
    subprocess.run([BUILD / "bin/earshot-demo", "."], check=True, stdout=subprocess.DEVNULL)
    voice = earshot.Voice("reader.wav")
    for job, seconds, rate, rounds, others in CASES:
        samples = np.resize(earshot.read("noisy.wav")[0].repeat(rate // 16000), seconds * rate)
        audio = (job.encode(), ctypes.c_void_p(samples.ctypes.data), len(samples), rate)
        calls = {
            name: partial(in_native, name.encode(), *audio, plugins.get(name)) for name in ["C++", *others]
        }
        calls["Python"] = partial(in_python, job, samples, rate, voice)
        # Each interface has its own copy of the weights, so a short job first has to fill the caches.
        tries = range(3 if seconds < 60 else 1)
        times = [{name: min(call() for _ in tries) for name, call in calls.items()} for _ in range(rounds)]
        line = (
            f"{job}, {seconds} s at {rate} Hz: C++ {1000 * statistics.median(t['C++'] for t in times):.2f} ms"
        )
        for name in ["Python", *others]:
            line += f", {name} {statistics.median(t[name] / t['C++'] for t in times) - 1:+.1%}"
        print(line, flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
