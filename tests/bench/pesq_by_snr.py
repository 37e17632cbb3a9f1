#!/usr/bin/env python3
"""Draws figure 1 of Krawczyk et al. for earshot-enhance: PESQ by SNR, on whole signals and on voiced speech.

Needs: pip install numpy scipy soundfile pesq matplotlib
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import soundfile as sf
from pesq import pesq
from scipy.signal import resample_poly

RATE = 8000
SNRS_DB = (0, 5, 10, 15, 20)
METHODS = {"phase": "phase-sensitive mix", "amplitude": "phase-blind", "noisy": "noisy"}
PARTS = ("whole signals", "voiced speech")


def read(path: Path) -> np.ndarray:
    samples, rate = sf.read(path, always_2d=True)
    return resample_poly(samples.mean(axis=1), RATE, rate)


def voiced_gate(clean: np.ndarray) -> np.ndarray:
    """1 where 40 ms of clean speech are loud and periodic, 0 elsewhere, with short fades."""
    hop, size = RATE // 100, RATE // 25
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(clean, size // 2), size)[::hop]
    correlation = np.fft.irfft(np.abs(np.fft.rfft(frames, 2 * size)) ** 2)
    periodic = correlation[:, RATE // 400 : RATE // 60].max(axis=1) > 0.5 * correlation[:, 0]
    loud = correlation[:, 0] > 0.01 * correlation[:, 0].mean()
    gate = np.repeat(periodic & loud, hop)[hop // 2 :]
    return np.convolve(np.resize(gate, len(clean)), np.full(hop, 1 / hop), "same")


def scores(tool: Path, clean: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """PESQ for each SNR, method and part."""
    result = np.zeros((len(SNRS_DB), len(METHODS), len(PARTS)))
    gates = (1, voiced_gate(clean))
    with tempfile.TemporaryDirectory() as scratch:
        files = {method: Path(scratch, f"{method}.wav") for method in METHODS}
        for row, snr_db in enumerate(SNRS_DB):
            noisy = clean + noise * clean.std() / noise.std() * 10 ** (-snr_db / 20)
            sf.write(files["noisy"], noisy, RATE, subtype="FLOAT")
            for column, (method, file) in enumerate(files.items()):
                if method != "noisy":
                    command = [tool, files["noisy"], "-o", file, "--method", method, "--hop", "4"]
                    subprocess.run(command, check=True)
                result[row, column] = [pesq(RATE, clean * gate, read(file) * gate, "nb") for gate in gates]
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=Path, help="earshot-enhance")
    parser.add_argument(
        "speech", type=Path, help="a folder of FLAC files for each speaker; two of each are used"
    )
    parser.add_argument("noise", type=Path, help="a recording of babble")
    parser.add_argument("figure", type=Path, help="the picture to write")
    args = parser.parse_args()

    random, noise, results = np.random.default_rng(0), read(args.noise), []
    for speaker in sorted(args.speech.iterdir()):
        for file in sorted(speaker.rglob("*.flac"))[:2]:
            clean = np.pad(read(file)[: 4 * RATE], RATE // 2)
            excerpt = noise.take(random.integers(len(noise)) + np.arange(len(clean)), mode="wrap")
            results.append(scores(args.tool, clean, excerpt))
    mean = np.mean(results, axis=0)

    figure, axes = plt.subplots(1, len(PARTS), figsize=(8, 3.2), sharey=True, layout="constrained")
    for part, (title, axis) in enumerate(zip(PARTS, axes, strict=True)):
        axis.plot(SNRS_DB, mean[:, :, part], marker="o", label=list(METHODS.values()))
        axis.set(title=title, xlabel="input SNR (dB)", xticks=SNRS_DB)
        axis.grid(alpha=0.3)
        print(f"gain from phase on {title}:", np.round(mean[:, 0, part] - mean[:, 1, part], 3))
    axes[0].set_ylabel("PESQ")
    axes[0].legend()
    figure.savefig(args.figure, dpi=100)


if __name__ == "__main__":
    main()
