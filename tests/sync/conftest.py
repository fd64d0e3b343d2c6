import pytest


@pytest.fixture
def root(tmp_path, monkeypatch):
    """An empty project, with no personal crew."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    (tmp_path / "project").mkdir()
    return tmp_path / "project"
