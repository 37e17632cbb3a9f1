import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("EARSHOT_BUILD", ROOT / "build"))


def run(*command, **options):
    """What a command prints. It must succeed. Earshot's tools are on its path."""
    environment = {**os.environ, "PATH": f"{BUILD}/bin:{os.environ['PATH']}"}
    return subprocess.run(
        command, env=environment, check=True, stdout=subprocess.PIPE, text=True, timeout=600, **options
    ).stdout


def examples(page, language):
    blocks = re.findall(f"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S)
    assert blocks
    return blocks


@pytest.fixture(scope="session")
def demo_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    run("earshot-demo", folder)
    return folder


@pytest.fixture
def among_demo_files(demo_files, tmp_path, monkeypatch):
    for file in demo_files.iterdir():
        (tmp_path / file.name).symlink_to(file)
    monkeypatch.chdir(tmp_path)
