import json
import os
import pickle
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from conftest import examples, run
from numpy.testing import assert_allclose, assert_array_equal

import earshot

pytestmark = pytest.mark.usefixtures("among_demo_files")


@pytest.fixture
def noisy(demo_files):
    return earshot.read(demo_files / "noisy.wav")[0][:48000]


def rttm_turns(path):
    lines = [line.split() for line in Path(path).read_text().splitlines()]
    return [(float(line[3]), float(line[3]) + float(line[4]), line[7]) for line in lines]


def assert_same_turns(turns, expected):
    assert [turn[2] for turn in turns] == [turn[2] for turn in expected]
    assert_allclose([turn[:2] for turn in turns], [turn[:2] for turn in expected], atol=0.002)


@pytest.mark.parametrize("example", examples("python.md", "python"), ids=lambda _: "")
def test_the_manual_runs(example):
    exec(example, {})


def test_it_has_the_version_of_the_tools_and_of_its_package():
    assert earshot.__version__ in run("earshot-enhance", "--version")
    assert f'version = "{earshot.__version__}"' in (Path(__file__).parents[2] / "pyproject.toml").read_text()


def test_dereverberates_and_looks_ahead_as_the_tool_does():
    run(*"earshot-enhance noisy.wav --dereverb --no-look-ahead -o dry.wav".split())
    expected = earshot.read("dry.wav")[0]
    assert_array_equal(earshot.enhance("noisy.wav", dereverb=True, look_ahead=False), expected)
    assert not np.array_equal(earshot.enhance("noisy.wav", look_ahead=False), expected)


def test_enhances_as_the_tool_does():
    expected, rate = earshot.read("enhanced.wav")
    assert_array_equal(earshot.enhance(Path("noisy.wav"), threads=2), expected)
    assert_array_equal(earshot.enhance(*earshot.read("noisy.wav")), expected)
    run(*"earshot-enhance noisy.wav -o phase.wav --method phase --hop 8 --max-attenuation 9".split())
    assert_array_equal(
        earshot.enhance("noisy.wav", rate, method="phase", hop_ms=8, max_attenuation_db=9),
        earshot.read("phase.wav")[0],
    )


def test_diarizes_as_the_tool_does():
    for array in ["array.txt", np.loadtxt("array.txt")]:
        found = earshot.diarize(*earshot.read("meeting.wav"), array=array)
        assert_same_turns(found.turns, rttm_turns("meeting.rttm"))
    assert found.by == "place"
    assert_allclose(sorted(speaker.azimuth_deg for speaker in found.speakers), [40, 170, 280], atol=10)
    assert pickle.loads(pickle.dumps(found)) == found
    with pytest.warns(match="fits the array badly"):
        assert not earshot.diarize("meeting.wav", array=np.loadtxt("array.txt") * 10).fits_geometry


def test_separates_as_the_tool_does():
    run(*"earshot-diarize meeting.wav --array ami --voice Reader=reader.wav --separate -o out/".split())
    tracks, turns = earshot.separate("meeting.wav", array="ami", voices={"Reader": "reader.wav"})
    assert_same_turns(turns, rttm_turns(*Path("out").rglob("*.rttm")))
    assert len(tracks) == 3 and "Reader" in tracks
    for name, samples in tracks.items():
        assert_array_equal(samples, earshot.read(*Path("out").rglob(f"*{name}.wav"))[0])


def test_separates_given_turns_as_the_tool_does():
    Path("given.rttm").write_text(
        "SPEAKER m 1 0 5 <NA> <NA> Zoë <NA> <NA>\nSPEAKER m 1 3 4 <NA> <NA> b <NA> <NA>\n"
    )
    run(*"earshot-extract mixture.wav --rttm given.rttm --fast -o out/".split())
    tracks, _ = earshot.separate("mixture.wav", turns=rttm_turns("given.rttm"), fast=True)
    assert list(tracks) == ["Zoë", "b"]
    assert_array_equal(tracks["b"], earshot.read(*Path("out").rglob("*b.wav"))[0])


def test_labels_a_transcript_as_the_tool_does():
    words = [{"word": " Ready?", "start": np.float32(2), "end": 3}, {"word": " Sí.", "start": 8, "end": 9}]
    result = {"segments": [{"start": 2, "end": 9, "text": " Ready? Sí.", "words": words}]}
    Path("words.json").write_text(json.dumps(result, default=float))
    run(*"earshot-diarize meeting.wav --array array.txt --transcript words.json -o tool.srt".split())
    turns = earshot.diarize("meeting.wav", array="array.txt").turns
    for transcript in [result, "words.json"]:
        segments = earshot.assign_speakers(transcript, turns)
        assert [(each.speaker, each.text) for each in segments] == [
            ("speaker1", "Ready?"),
            ("speaker2", "Sí."),
        ]
        earshot.write_timeline("own.srt", turns, transcript=transcript)
        assert Path("own.srt").read_text() == Path("tool.srt").read_text()


def test_extracts_as_the_tool_does():
    run(*"earshot-extract --enroll reader.wav --save-profile reader.voice".split())
    for voice in [earshot.Voice(*earshot.read("reader.wav")), "reader.voice"]:
        alone = earshot.extract("mixture.wav", voice=voice)
        assert_array_equal(alone.samples, earshot.read("extracted.wav")[0])
        assert alone.speech and alone.probability > 0.5
    absent = earshot.extract(np.zeros(16000), 16000, voice="reader.voice")
    assert not absent.speech and not absent.samples.any()


def test_embeds_as_the_tool_does():
    run(*"earshot-embed reader.wav -o reader.npy".split())
    reader = earshot.embed("reader.wav")
    assert_array_equal(reader.values, np.load("reader.npy"))
    assert earshot.same_speaker_probability(reader, earshot.embed("extracted.wav")) > 0.5
    with pytest.raises(earshot.Error, match="one Model"):
        earshot.same_speaker_probability(reader, earshot.embed("reader.wav", model=earshot.Model()))


def test_detects_speech_where_it_is():
    reader, rate = earshot.read("reader.wav")
    speech, overlap = earshot.detect_speech(np.pad(reader[: 3 * rate], 2 * rate), rate)
    assert_allclose([speech[0].start_s, speech[-1].end_s], [2, 5], atol=0.5)
    assert not overlap


def test_a_stream_does_not_depend_on_its_blocks(noisy):
    whole = earshot.Enhancer(16000, max_attenuation_db=12)
    expected = whole.process(noisy)
    assert (
        np.argmax([expected[lag:] @ noisy[: len(noisy) - lag] for lag in range(1000)]) == whole.latency_frames
    )
    stream = earshot.Enhancer(16000)
    stream.process(noisy[:999])
    stream.set_max_attenuation_db(12)
    stream.reset()
    blocks = [stream.process(block) for block in np.split(noisy.astype(float), [0, 1, 160, 7777])]
    assert_allclose(np.concatenate(blocks), expected, atol=1e-6)
    assert stream.speech_probability == pytest.approx(whole.speech_probability)
    assert earshot.Enhancer(16000, method="phase").speech_probability is None


@pytest.mark.parametrize(
    "job", [lambda x: earshot.enhance(x, 16000), lambda x: earshot.Enhancer(16000, 2).process(x)]
)
def test_any_type_and_layout_gives_the_same_result(job, noisy):
    steps = np.round(np.stack([noisy, noisy[::-1]], axis=1)[:8000] * 128)
    exact = (steps / 128).astype(np.float32)
    expected = job(exact)
    assert expected.shape == exact.shape and expected.dtype == np.float32
    for same in [
        (steps + 128).astype(np.uint8),
        (steps * 2**8).astype(np.int16),
        (steps * 2**8).astype(">i2"),
        (steps * 2**24).astype(np.int32),
        exact.astype(np.float16),
        exact.astype(">f4"),
        exact.tolist(),
        np.ascontiguousarray(exact.T).T,
        np.repeat(exact, 2, axis=0)[::2],
    ]:
        assert_array_equal(job(same), expected)
    assert_array_equal(exact * 128, steps)


@pytest.mark.parametrize("shape", [(0,), (0, 2), (1,), (100, 1)])
def test_small_inputs_keep_their_shape(shape):
    assert earshot.enhance(np.zeros(shape), 8000).shape == shape
    assert earshot.Enhancer(8000, *shape[1:]).process(np.zeros(shape)).shape == shape


@pytest.mark.parametrize("length", [0, 16000])
def test_silence_has_no_speakers(length):
    assert earshot.diarize(np.zeros(length), 16000).turns == []
    assert earshot.separate(np.zeros(length), 16000) == ({}, [])


@pytest.mark.parametrize(
    "words, call",
    [
        ("samples.T", lambda: earshot.enhance(np.zeros((2, 16000)), 16000)),
        ("samples.T", lambda: earshot.diarize(np.zeros((1, 50)), 16000)),
        ("shape", lambda: earshot.enhance(np.zeros((9, 2, 2)), 16000)),
        ("shape", lambda: earshot.enhance(0.5, 16000)),
        (r"\(frames, 2\)", lambda: earshot.Enhancer(16000, 2).process(np.zeros((2, 160)))),
        (r"\(frames, 2\)", lambda: earshot.Enhancer(16000, 2).process(np.zeros(160))),
        ("int64", lambda: earshot.enhance([1, 2, 3], 16000)),
        ("complex", lambda: earshot.Enhancer(16000).process(np.zeros(9, complex))),
        ("NaN", lambda: earshot.embed(np.full(16000, np.nan), 16000)),
        ("NaN", lambda: earshot.Enhancer(16000).process([np.inf])),
        ("needs its sample rate", lambda: earshot.enhance(np.zeros(9))),
        ("whole number", lambda: earshot.enhance(np.zeros(9), 44.1)),
        ("8000 to 192000", lambda: earshot.Enhancer(16)),
        ("16000 Hz, not 8000", lambda: earshot.enhance("noisy.wav", 8000)),
        ("missing", lambda: earshot.read(os.fsdecode(b"missing\xff.wav"))),
        ("amplitude, neural, phase", lambda: earshot.enhance("noisy.wav", method="best")),
        ("respeaker-usb", lambda: earshot.diarize("noisy.wav", array="nowhere")),
        ("noisy.wav", lambda: earshot.Model(speaker="noisy.wav")),
        ("docx", lambda: earshot.write_timeline("a.docx", [])),
        ("turn", lambda: earshot.separate("noisy.wav", turns=[(np.nan, 1, "a")])),
    ],
)
def test_a_refusal_names_its_cause(words, call):
    with pytest.raises(earshot.Error, match=words):
        call()


def test_an_option_is_never_ignored():
    with pytest.raises(TypeError, match="num_speakers"):
        earshot.diarize("noisy.wav", num_speakers=2)
    with pytest.raises(TypeError, match="exclude speakers"):
        earshot.separate("noisy.wav", turns=[], speakers=2)


def test_threads_take_turns_on_one_stream(noisy):
    block = noisy[16000:17000]
    stream = earshot.Enhancer(16000)
    expected = sorted(stream.process(block).tobytes() for _ in range(400))
    stream.reset()
    with ThreadPoolExecutor(4) as pool:
        assert sorted(result.tobytes() for result in pool.map(stream.process, [block] * 400)) == expected


def test_other_threads_run_during_a_call():
    """The call reads a pipe, which only another thread can fill."""
    os.mkfifo("pipe.wav")
    script = """
import earshot, pathlib, threading
threading.Timer(0.2, pathlib.Path("pipe.wav").write_bytes, [pathlib.Path("noisy.wav").read_bytes()]).start()
print(len(earshot.enhance("pipe.wav")))
"""
    assert run(sys.executable, "-c", script) == "160000\n"


@pytest.mark.parametrize("job", ["enhance", "diarize", "detect_speech"])
def test_ctrl_c_ends_a_call(job):
    """The signal comes from another thread, which could not run if the call held the GIL."""
    shares = []
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        getattr(earshot, job)(np.zeros(3 * 10**8, np.float32), 16000, progress=shares.append)
    assert shares == sorted(shares) and max(shares, default=0) < 0.5


def test_an_exception_from_progress_ends_a_call():
    with pytest.raises(ZeroDivisionError):
        earshot.enhance(np.zeros(3 * 10**8, np.float32), 16000, threads=2, progress=lambda share: share / 0)


def test_python_exits_cleanly_while_a_daemon_thread_streams():
    script = """
import earshot, numpy, threading, time
def listen(stream=earshot.Enhancer(16000), block=numpy.zeros(1600, "float32")):
    while True:
        stream.process(block)
threading.Thread(target=listen, daemon=True).start()
time.sleep(0.1)
"""
    run(sys.executable, "-c", script)
