"""How often earshot-extract --enroll fails, on scenes of speakers that no model was trained on.

    extraction_errors.py build/bin SPEECH MUSIC WORK

SPEECH holds a folder of recordings for each speaker, and MUSIC some music. The scenes are kept in WORK.
It needs numpy, scipy and soundfile.
"""

import argparse
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import soundfile as sf
from scipy import signal

RATE = 16000
LEVEL = 0.04
CHANNELS = ("clean", "telephone", "far", "music")


def rms(samples: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(samples)))) + 1e-12


def read(path: Path) -> np.ndarray:
    samples, rate = sf.read(path, always_2d=True, dtype="float32")
    return signal.resample_poly(samples.mean(1), RATE, rate)


def without_pauses(samples: np.ndarray) -> np.ndarray:
    blocks = samples[: len(samples) // 320 * 320].reshape(-1, 320)
    power = blocks.var(1)
    floor, loud = np.percentile(power, [10, 95])
    sounding = power > max(3e-3 * loud, min(4 * floor, 0.05 * loud))
    speech = blocks[signal.convolve(sounding.astype(float), np.ones(11), "same") > 0.5].ravel()
    return speech * (LEVEL / rms(speech))


@dataclass
class Speaker:
    corpus: str
    enrolment: np.ndarray
    speech: np.ndarray

    @staticmethod
    def of(folder: Path) -> "Speaker":
        speech = np.concatenate([without_pauses(read(path)) for path in sorted(folder.iterdir())])
        return Speaker(
            folder.name.split("-")[0], speech[: 8 * RATE], speech[max(8 * RATE, len(speech) // 3) :]
        )

    @cached_property
    def pitch_hz(self) -> float:
        frames = self.enrolment.reshape(-1, 640)
        correlation = np.fft.irfft(np.abs(np.fft.rfft(frames[frames.std(1) > LEVEL / 2], 1280)) ** 2)
        return float(RATE / np.median(50 + correlation[:, 50:230].argmax(1)))


class Studio:
    """Draws talkers' tracks, and the channels that they are heard through."""

    def __init__(self, speakers: list[Speaker], music: list[Path], seed: int) -> None:
        self.speakers, self.music, self.random = speakers, music, np.random.default_rng(seed)

    def excerpt(self, samples: np.ndarray, length: int) -> np.ndarray:
        start = self.random.integers(max(len(samples) - length, 1))
        return samples.take(start + np.arange(length), mode="wrap")

    def tracks(self, cast: list[Speaker], turns: list[tuple[float, float, int]]) -> np.ndarray:
        tracks = np.zeros((len(cast), round(max(end for _, end, _ in turns) * RATE)))
        for who, speaker in enumerate(cast):
            spans = [(round(start * RATE), round(end * RATE)) for start, end, of in turns if of == who]
            speech = self.excerpt(speaker.speech, sum(end - start for start, end in spans))
            for start, end in spans:
                part, speech = np.split(speech, [end - start])
                tracks[who, start:end] += part * signal.windows.tukey(len(part), 320 / len(part))
        return tracks * 10 ** (self.random.uniform(-2.5, 2.5, (len(cast), 1)) / 20)

    def turns(self, talkers: int, seconds: float, overlap_chance: float) -> list[tuple[float, float, int]]:
        turns, now, order = [], 0.0, list(self.random.permutation(talkers))
        while now < seconds or len(turns) < talkers:
            if len(turns) == len(order):
                order.append((order[-1] + self.random.integers(1, talkers)) % talkers)
            length = np.exp(self.random.uniform(np.log(1.5), np.log(min(9, seconds))))
            turns.append((now, now + length, order[len(turns)]))
            overlaps = self.random.random() < overlap_chance
            now += length + (
                -min(self.random.uniform(0.3, 3), length / 2) if overlaps else self.random.uniform(0, 0.7)
            )
        return turns

    def reverberant(self, samples: np.ndarray, reverberation_s: float) -> np.ndarray:
        time = np.arange(round(reverberation_s * RATE)) / RATE
        noise = self.random.normal(size=len(time)) * (time > 0.003)
        low = signal.lfilter([0.3], [1, -0.7], noise)
        decay = 10 ** (-3 * time / reverberation_s)
        response = low * decay + 0.6 * (noise - low) * decay**1.4
        response[0] = np.linalg.norm(response) * 10 ** (self.random.uniform(-9, 3) / 20)
        return signal.oaconvolve(samples, response / np.linalg.norm(response))[: len(samples)]

    def heard(self, tracks: np.ndarray, channel: str, cast: list[Speaker]) -> tuple[np.ndarray, np.ndarray]:
        """The mixture, and the first talker in it."""
        length = tracks.shape[1]
        background, snr_db = self.random.normal(size=length), 50.0
        if channel == "far":
            reverberation_s = self.random.uniform(0.25, 0.9)
            tracks = np.array([self.reverberant(track, reverberation_s) for track in tracks])
            crowd = [each for each in self.speakers if all(each is not talker for talker in cast)]
            babble = sum(self.excerpt(crowd[i].speech, length) for i in self.random.choice(len(crowd), 14))
            background, snr_db = self.reverberant(np.asarray(babble), 0.7), self.random.uniform(8, 22)
        if channel == "music":
            background = self.excerpt(read(self.music[self.random.integers(len(self.music))]), length)
            snr_db = self.random.uniform(8, 20)
        both = np.array(
            [tracks.sum(0) + background * LEVEL / rms(background) * 10 ** (-snr_db / 20), tracks[0]]
        )
        if channel == "telephone":
            edges = [self.random.uniform(200, 350), 3450]
            both = signal.sosfilt(
                signal.butter(self.random.integers(3, 8), edges, "bandpass", fs=RATE, output="sos"), both
            )
            both = signal.resample_poly(signal.resample_poly(both, 1, 2, axis=1), 2, 1, axis=1)[:, :length]
        return both[0], both[1]


Scene = tuple[str, list[Speaker], list[tuple[float, float, int]], str]


def scenes_of(index: int, studio: Studio) -> Iterator[Scene]:
    """Like voices are the four of the same corpus that are nearest in pitch."""
    speaker = studio.speakers[index]
    others = [each for each in studio.speakers if each is not speaker]
    others.sort(
        key=lambda each: (each.corpus != speaker.corpus, abs(np.log(each.pitch_hz / speaker.pitch_hz)))
    )
    alike = [others[i] for i in studio.random.permutation(4)]
    anyone = [others[i] for i in studio.random.permutation(len(others))]
    overlapped = [(0.0, 5.0, 0), (0.0, 5.0, 1)]
    for number, channel in enumerate(CHANNELS):
        yield "alone", [speaker], [(0, studio.random.uniform(3, 10), 0)], channel
        yield "stranger", [alike[number]], [(0, studio.random.uniform(3, 10), 0)], channel
        if channel != "music":
            yield (
                "overlapped",
                [speaker, (alike if (index + number) % 3 == 0 else anyone)[number]],
                overlapped,
                channel,
            )
    channels = [CHANNELS[(index + shift) % 4] for shift in range(4)]
    rivals = (alike if index // 4 % 2 else anyone)[: 1 + index % 3]
    yield (
        "strangers overlapped",
        [alike[0], anyone[-1] if anyone[-1] is not alike[0] else anyone[0]],
        overlapped,
        channels[0],
    )
    for channel in channels[::2]:
        yield "exchange", [speaker, rivals[0]], studio.turns(2, studio.random.uniform(4, 20), 0.6), channel
    if len(speaker.speech) > 15 * RATE:
        seconds = min(studio.random.uniform(30, 70), 2.5 * len(speaker.speech) / RATE)
        yield "conversation", [speaker, *rivals], studio.turns(1 + len(rivals), seconds, 0.4), channels[1]
    yield "strangers' conversation", alike[:2], studio.turns(2, 35, 0.2), channels[3]


def make_scenes(speech: Path, music: Path, work: Path, seed: int) -> None:
    speakers = [Speaker.of(folder) for folder in sorted(speech.iterdir())]
    pieces = [path for path in sorted(music.rglob("*.*")) if sf.info(path).duration > 60]
    studio = Studio([each for each in speakers if len(each.speech) > 12 * RATE], pieces, seed)
    for index, speaker in enumerate(studio.speakers):
        folder = work / str(index)
        for part in ("mixtures", "targets"):
            (folder / part).mkdir(parents=True)
        sf.write(folder / "enrolment.wav", speaker.enrolment, RATE, "FLOAT")
        for kind, cast, turns, channel in scenes_of(index, studio):
            mixture, first = studio.heard(studio.tracks(cast, turns), channel, cast)
            sf.write(folder / "mixtures" / f"{kind},{channel}.wav", mixture, RATE, "FLOAT")
            if cast[0] is speaker:
                sf.write(folder / "targets" / f"{kind},{channel}.wav", first, RATE, "FLOAT")


def si_sdr_db(estimate: np.ndarray, truth: np.ndarray) -> float:
    scaled = truth * (estimate @ truth) / (truth @ truth)
    return float(20 * np.log10(rms(scaled) / rms(estimate - scaled)))


def scores_of(folder: Path, name: str) -> tuple[float, bool]:
    """A figure in dB, and whether the case failed."""
    mixture, result = (read(folder / part / name) for part in ("mixtures", "results"))
    level_db = max(20 * np.log10(rms(result) / rms(mixture)), -40)
    if name.startswith("stranger"):
        return level_db, level_db > -20
    if name.startswith("alone"):
        return level_db, level_db < -6
    target = read(folder / "targets" / name)
    gain_db = min(si_sdr_db(result, target), 30) - si_sdr_db(mixture, target) if level_db > -40 else 0
    return max(gain_db, 0), gain_db < 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("tools", "speech", "music", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--seed", type=int, default=1)
    arguments, flags = parser.parse_known_args()
    if not arguments.work.exists():
        make_scenes(arguments.speech, arguments.music, arguments.work, arguments.seed)

    scores = defaultdict(list)
    for folder in sorted(arguments.work.iterdir()):
        command = [arguments.tools / "earshot-extract", folder / "mixtures", "-o", folder / "results"]
        subprocess.run(
            [*command, "--enroll", folder / "enrolment.wav", *flags], check=True, capture_output=True
        )
        for path in (folder / "mixtures").iterdir():
            scores[tuple(path.stem.split(","))].append(scores_of(folder, path.name))

    print("Mean level (alone, strangers) or SI-SDR gain in dB; failures of cases\n")
    print("| Scene |", " | ".join(CHANNELS), "|")
    for kind in sorted({kind for kind, _ in scores}):
        cells = [np.array(scores[kind, channel]) for channel in CHANNELS]
        texts = [
            f"{cell[:, 0].mean():.1f}; {cell[:, 1].sum():.0f} of {len(cell)}" if len(cell) else ""
            for cell in cells
        ]
        print(f"| {kind} |", " | ".join(texts), "|")


if __name__ == "__main__":
    main()
