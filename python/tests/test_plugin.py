"""A process simulates one chip, so the driver's tests, in `driver_suite.py`, run in one of their own."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.fixture(autouse=True)
def own_triton_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path))


def python(*words):
    return subprocess.run([sys.executable, *words], capture_output=True, text=True, check=False)


@pytest.mark.parametrize("flags", [["--warpcheck-target=gfx942"], ["--warpcheck-target=sm_90", "-n1"]])
def test_the_driver(flags):
    run = python("-m", "pytest", "-p", "warpcheck.pytest_plugin", HERE / "driver_suite.py", *flags)
    assert run.returncode == 0, run.stdout + run.stderr


def test_an_unknown_chip_is_a_usage_error():
    run = python("-m", "pytest", "-p", "warpcheck.pytest_plugin", "--warpcheck-target=sm_1")
    assert run.returncode == pytest.ExitCode.USAGE_ERROR
    assert "sm_1" in run.stderr


def test_the_guide_shows_what_its_commands_print(monkeypatch):
    monkeypatch.chdir(HERE.parents[1])
    examples = re.findall(r"```sh\npython (.*)\n```\n```\n([^`]*)```", Path("docs/guides/triton.md").read_text())
    assert len(examples) == 2
    for command, shown in examples:
        run = python(*command.split())
        assert run.returncode == 1
        rest = run.stderr
        for piece in filter(None, re.split("[\n…]", shown)):
            assert piece in rest
            rest = rest.partition(piece)[2]
