import pytest

from survtui import paths
from survtui.engine.launch import collect_garbage_seldom

collect_garbage_seldom()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Each test has its own runs, presets and working folder. The compiled kernels are shared."""
    for name in ("DATA", "CONFIG"):
        monkeypatch.setenv(f"XDG_{name}_HOME", str(tmp_path / name.lower()))
    monkeypatch.delenv("NO_COLOR", raising=False)
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    assert paths.data_folder().is_relative_to(tmp_path), "the tests would touch the user's own runs"
    return tmp_path / "work"
