import gc
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")
# These two are as the command sets them.
os.environ["TEXTUAL_FPS"] = "250"
gc.set_threshold(100_000, 50, 100)
os.environ.setdefault("NUMBA_OPT", "1")  # a hundred kernels compile sooner; .ci/run also tests them fully optimized
os.environ["GRIDTUI_CACHE"] = str(Path(__file__).parents[1] / ".pytest_cache" / "compiled")


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """No test sees the user's files, scores or terminal."""
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    for name in "NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE":
        monkeypatch.delenv(name, raising=False)
    settings = {"GRIDTUI_DATA": tmp_path / "data", "COLUMNS": 100, "TERM": "xterm-256color", "COLORTERM": "truecolor"}
    for name, value in settings.items():
        monkeypatch.setenv(name, str(value))


@pytest.fixture
def patient(monkeypatch):
    """Small jobs stay uncompiled however they add up, for a test that would need many kernels once each."""
    monkeypatch.setattr("gridtui.compiling.PATIENCE", float("inf"))


@pytest.fixture
def uncompiled(monkeypatch):
    """Nothing is compiled, for a test of so few steps that compiling would take longer than they do."""
    monkeypatch.setattr("gridtui.compiling.Kernel.compile", lambda kernel, *args: kernel)
