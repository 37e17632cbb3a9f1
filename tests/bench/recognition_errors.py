"""Whisper's word error rate on noisy speech, before and after earshot-enhance.

    recognition_errors.py build/bin SPEECH NOISE

SPEECH holds LibriSpeech's FLAC and trans.txt files, in any folders, and NOISE recordings that no model was
trained on. It needs numpy, scipy, soundfile, jiwer, torch and transformers.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import jiwer
import numpy as np
import soundfile as sf
from extraction_errors import RATE, read, rms
from transformers import WhisperForConditionalGeneration, WhisperProcessor

WINDOW_S = 30
SNRS_DB = (0, 5, 10, 15)
SETTINGS = {
    "default": [],
    "--max-attenuation 12": ["--max-attenuation", "12"],
    "--max-attenuation 6": ["--max-attenuation", "6"],
}


def passages(folder: Path) -> list[tuple[np.ndarray, str]]:
    """Each chapter's utterances, joined into as much as Whisper hears at once."""
    joined = []
    for listing in sorted(folder.rglob("*.trans.txt")):
        samples, text = np.zeros(0), ""
        for line in listing.read_text().splitlines():
            name, words = line.split(" ", 1)
            utterance = read(listing.with_name(f"{name}.flac"))
            if len(samples) + len(utterance) > WINDOW_S * RATE and text:
                joined.append((samples, text))
                samples, text = np.zeros(0), ""
            samples, text = np.concatenate([samples, utterance]), f"{text} {words}"
    return [(samples, text) for samples, text in joined if len(samples) <= WINDOW_S * RATE]


def write_noisy(speech: list[np.ndarray], noise: Path, folder: Path, random: np.random.Generator) -> None:
    noises = [read(path) for path in sorted(noise.rglob("*.*"))]
    folder.mkdir()
    for index, samples in enumerate(speech):
        picks = (noises[pick] for pick in random.choice(len(noises), 2))
        sound = sum(np.resize(pick, len(samples)) / rms(pick) for pick in picks)
        gain = rms(samples) / rms(sound) * 10 ** (-SNRS_DB[index % len(SNRS_DB)] / 20)
        mixture = samples + gain * sound
        sf.write(folder / f"{index:04}.wav", mixture * (0.5 / np.abs(mixture).max()), RATE)


class Recogniser:
    def __init__(self, name: str) -> None:
        self.processor = WhisperProcessor.from_pretrained(name)
        self.model = WhisperForConditionalGeneration.from_pretrained(name)

    def errors(self, folder: Path, truths: list[str]) -> np.ndarray:
        """A row of wrong and of all words for each file. A loop of repeats counts as all words wrong."""
        paths, texts = sorted(folder.iterdir()), []
        for first in range(0, len(paths), 16):
            audio = [read(path) for path in paths[first : first + 16]]
            features = self.processor(audio, sampling_rate=RATE, return_tensors="pt").input_features
            tokens = self.model.generate(features, language="en", task="transcribe", max_new_tokens=140)
            texts += self.processor.batch_decode(tokens, skip_special_tokens=True)
        rows = []
        for truth, text in zip(truths, texts, strict=True):
            wanted, heard = (self.processor.tokenizer.normalize(words) for words in (truth, text))
            count = len(wanted.split())
            rows.append((min(jiwer.wer(wanted, heard), 1) * count, count))
        return np.array(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("tools", "speech", "noise"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--passages", type=int, default=96)
    parser.add_argument("--model", default="openai/whisper-base")
    arguments = parser.parse_args()
    random = np.random.default_rng(1)
    found = passages(arguments.speech)
    chosen = [found[index] for index in random.permutation(len(found))[: arguments.passages]]
    truths = [text for _, text in chosen]
    recogniser = Recogniser(arguments.model)

    with tempfile.TemporaryDirectory() as work:
        noisy, enhanced = Path(work, "noisy"), Path(work, "enhanced")
        write_noisy([samples for samples, _ in chosen], arguments.noise, noisy, random)
        before = recogniser.errors(noisy, truths)
        words = before[:, 1].sum()
        print(f"{words:.0f} words; {100 * before[:, 0].sum() / words:.1f}% wrong before\n")
        print("| Setting | Word errors, % | Change, with its 95% interval | Passages better; worse |")
        draws = random.integers(len(chosen), size=(2000, len(chosen)))
        for setting, flags in SETTINGS.items():
            command = [arguments.tools / "earshot-enhance", noisy, "-o", enhanced, "-q", *flags]
            subprocess.run(command, check=True)
            after = recogniser.errors(enhanced, truths)[:, 0]
            change = after - before[:, 0]
            low, high = np.percentile(100 * change[draws].sum(1) / before[draws, 1].sum(1), [2.5, 97.5])
            print(
                f"| {setting} | {100 * after.sum() / words:.1f} | {100 * change.sum() / words:+.1f} "
                f"({low:+.1f} to {high:+.1f}) | {(change < -0.5).sum()}; {(change > 0.5).sum()} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
