"""The plug-in in real hosts, as its page of the manual sets them up."""

import json
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
from conftest import BUILD, examples, run

import earshot

pytestmark = pytest.mark.usefixtures("among_demo_files")

# A server with no devices, no D-Bus and no session manager.
PIPEWIRE = """
context.spa-libs = { audio.convert.* = audioconvert/libspa-audioconvert, support.* = support/libspa-support }
context.modules = [ MODULES ]
"""
PIPEWIRE_SERVER = """
context.properties = { core.daemon = true, core.name = pipewire-0, support.dbus = false,
  default.clock.rate = 16000 }
context.objects = [ { factory = spa-node-factory,
  args = { factory.name = support.node.driver, node.name = clock, priority.driver = 1 } } ]
"""
PIPEWIRE_MODULES = "protocol-native access spa-node-factory client-node adapter link-factory metadata"


@pytest.fixture(autouse=True)
def with_plug_in(monkeypatch):
    monkeypatch.setenv("LADSPA_PATH", str(BUILD / "lib/ladspa"))


def streamed(samples, rate, strength_db):
    stream = earshot.Enhancer(rate, samples.size // len(samples), max_attenuation_db=strength_db)
    return stream.process(samples)[stream.latency_frames :]


@pytest.mark.parametrize("label", ["earshot_mono", "earshot_stereo"])
def test_ffmpeg_gives_the_stream_without_its_delay(label):
    noisy, rate = earshot.read("noisy.wav")
    if label == "earshot_stereo":
        noisy = np.stack([noisy, noisy[::-1]], axis=1)
        Path("noisy.wav").unlink()
        earshot.write("noisy.wav", noisy, rate)
    run("bash", "-ec", examples("plugin.md", "sh")[0].replace("earshot_mono", label))
    clean, _ = earshot.read("clean.wav")
    expected = streamed(noisy, rate, 24)
    assert clean.shape == noisy.shape
    np.testing.assert_allclose(clean[: len(expected)], expected, atol=1e-6)


def wait_for(find):
    for _ in range(600):
        if found := find():
            return found
        time.sleep(0.1)
    raise TimeoutError


def give_port(node_name, direction):
    """Does for a node what a session manager would, and returns the name of its port."""

    def find_node():
        objects, _ = json.JSONDecoder().raw_decode(run("pw-dump"))
        return [
            each for each in objects if each.get("info", {}).get("props", {}).get("node.name") == node_name
        ]

    layout = {
        "mediaType": "audio",
        "mediaSubtype": "raw",
        "format": "F32P",
        "channels": 1,
        "position": ["MONO"],
    }
    ports = {"direction": direction, "mode": "dsp", "format": {**layout, "rate": 16000}}
    run("pw-cli", "set-param", str(wait_for(find_node)[0]["id"]), "PortConfig", json.dumps(ports))
    listing = ["pw-link", f"--{direction.lower()}"]
    return wait_for(lambda: [port for port in run(*listing).split() if port.startswith(f"{node_name}:")])[0]


def test_pipewire_offers_a_clean_microphone(monkeypatch):
    modules = " ".join(f"{{ name = libpipewire-module-{name} }}" for name in PIPEWIRE_MODULES.split())
    Path("config/pipewire.conf.d").mkdir(parents=True)
    for name in ["pipewire", "client", "client-rt"]:
        own = PIPEWIRE_SERVER if name == "pipewire" else "context.properties = { support.dbus = false }"
        Path(f"config/{name}.conf").write_text(PIPEWIRE.replace("MODULES", modules) + own)
    manual = examples("plugin.md", "conf")[0]
    Path("config/pipewire.conf.d/earshot.conf").write_text(manual)
    monkeypatch.setenv("PIPEWIRE_CONFIG_DIR", str(Path("config").resolve()))
    monkeypatch.setenv("PIPEWIRE_RUNTIME_DIR", str(Path.cwd()))
    monkeypatch.setenv("PIPEWIRE_REMOTE", str(Path("pipewire-0").resolve()))
    earshot.write("hiss.wav", np.random.default_rng(1).normal(0, 0.05, 120 * 16000), 16000)

    with ExitStack() as running:

        def start(command):
            running.callback(running.enter_context(subprocess.Popen(command.split())).terminate)

        start("pipewire")
        wait_for(Path("pipewire-0").exists)
        start("pw-play --target 0 -P {node.name=microphone} hiss.wav")
        start("pw-record --target 0 -P {node.name=call} --rate 16000 --channels 1 --format f32 heard.wav")
        links = [("earshot_microphone", "call"), ("microphone", "earshot_input")]
        for ports in [(give_port(source, "Output"), give_port(sink, "Input")) for source, sink in links]:
            run("pw-link", *ports)
        wait_for(lambda: Path("heard.wav").stat().st_size > 3 * 4 * 16000)

    heard = earshot.read("heard.wav")[0][-16000:]
    assert -48 < 20 * np.log10(heard.std() / 0.05) < -25
