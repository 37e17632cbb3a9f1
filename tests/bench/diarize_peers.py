#!/usr/bin/env python3
"""Time earshot-diarize beside pyroomacoustics' SRP-PHAT and a direct NumPy version of the CMM's equations.

    diarize_peers.py BIN_FOLDER RECORDING ARRAY_FILE TRUTH.rttm SEAT_DEG...

All three get the seats and one thread. It needs numpy, scipy, soundfile and pyroomacoustics.
"""

import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import pyroomacoustics as pra
import soundfile as sf
from scipy import ndimage, signal, special

SIZE, HOP = 1024, 512
AZIMUTHS = np.radians(np.arange(0, 360, 7.5))
BINS = np.arange(16, 448, 3)


def cpu_seconds() -> float:
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def spectra_of(recording: Path) -> np.ndarray:
    """Microphones by bins by frames."""
    samples, rate = sf.read(recording, dtype="float32")
    if rate != 16000:
        sys.exit("the recording must have 16 kHz")
    return signal.stft(samples.T, nperseg=SIZE, noverlap=SIZE - HOP)[2]


def nearness(seats: np.ndarray) -> np.ndarray:
    """Seats by azimuths."""
    return np.exp(-0.5 * (np.angle(np.exp(1j * (AZIMUTHS - seats[:, None]))) / np.radians(6)) ** 2)


def srp_phat(spectra: np.ndarray, microphones: np.ndarray, seats: np.ndarray) -> np.ndarray:
    """Whether each seat holds the clear peak of each frame; a map is made for every four frames."""
    locator = pra.doa.algorithms["SRP"](microphones.T[:2], 16000, SIZE, azimuth=AZIMUTHS)
    maps = []
    for first in range(0, spectra.shape[2], 4):
        locator.locate_sources(spectra[:, :, first : first + 4], freq_bins=BINS)
        maps.append(locator.grid.values / np.median(locator.grid.values))
    at_seats = np.repeat(np.array(maps)[:, nearness(seats).argmax(1)], 4, axis=0).T
    return (at_seats == at_seats.max(0)) & (at_seats > 1.3)


def numpy_cmm(spectra: np.ndarray, microphones: np.ndarray, seats: np.ndarray) -> np.ndarray:
    """Ito et al., eqs. 1, 2 and 12 to 14, with gamma formed as printed."""
    count, concentration = len(microphones), 15
    z = spectra[:, BINS] / (np.linalg.norm(spectra[:, BINS], axis=0) + 1e-20)
    leads = microphones[:, :2] @ np.stack([np.cos(AZIMUTHS), np.sin(AZIMUTHS)]) / 343
    centroids = np.exp(2j * np.pi * BINS[:, None, None] * 16000 / SIZE * leads) / np.sqrt(count)
    match = np.abs(z.transpose(1, 2, 0) @ centroids.conj().astype(np.complex64)) ** 2
    q = np.exp(concentration * match) / np.float32(special.hyp1f1(1, count, concentration))
    q = np.concatenate([q, np.ones_like(q[..., :1])], axis=2).transpose(1, 0, 2)
    beta = np.vstack([np.r_[np.full(len(AZIMUTHS), 0.006), 0.7], np.pad(nearness(seats), ((0, 0), (0, 1)))])
    beta = (beta / beta.sum(1, keepdims=True)).astype(np.float32)
    alpha = np.full((len(q), len(beta)), 0.05, np.float32)
    alpha[:, 0] = 1
    for _ in range(8):
        sums = np.zeros_like(beta)
        for frame, likelihoods in enumerate(q):
            gamma = alpha[frame][:, None] * beta * likelihoods[:, None, :]
            gamma = (gamma / gamma.sum((1, 2), keepdims=True)).mean(0)
            alpha[frame] = gamma.sum(1)
            sums += gamma
        beta = sums / sums.sum(1, keepdims=True)
    return ndimage.uniform_filter1d(np.minimum(alpha.T[1:], 0.25), 5) > 0.05


def write_turns(active: np.ndarray, path: Path) -> None:
    """Closes gaps of half a second, and drops turns under a fifth."""
    lines = []
    for seat, frames in enumerate(active):
        smooth = ndimage.binary_opening(ndimage.binary_closing(frames, np.ones(17)), np.ones(6))
        for (turn,) in ndimage.find_objects(ndimage.label(smooth)[0]):
            start, length = turn.start * HOP / 16000, (turn.stop - turn.start) * HOP / 16000
            lines.append(f"SPEAKER x 1 {start:.3f} {length:.3f} <NA> <NA> {seat} <NA> <NA>\n")
    path.write_text("".join(lines))


def main() -> None:
    if len(sys.argv) < 6:
        sys.exit(__doc__)
    tools, recording, array, truth = map(Path, sys.argv[1:5])
    seats = sys.argv[5:]

    def earshot(output: Path) -> None:
        flags = ["--array", array, "--seats", ",".join(seats), "--threads", "1", "-o", output]
        subprocess.run([tools / "earshot-diarize", recording, *flags], check=True)

    def peer(method: Callable[..., np.ndarray]) -> Callable[[Path], None]:
        radians = np.radians([float(seat) for seat in seats])
        return lambda output: write_turns(method(spectra_of(recording), np.loadtxt(array), radians), output)

    print("times real time\tDER\tmethod")
    for name, run in (("earshot", earshot), ("SRP-PHAT", peer(srp_phat)), ("NumPy CMM", peer(numpy_cmm))):
        with tempfile.TemporaryDirectory() as scratch:
            output, start = Path(scratch) / "turns.rttm", cpu_seconds()
            run(output)
            speed = sf.info(recording).duration / (cpu_seconds() - start)
            table = subprocess.check_output([tools / "earshot-score", output, "-r", truth], text=True)
            print(f"{speed:.0f}\t{table.split()[-2]}\t{name}")


if __name__ == "__main__":
    main()
