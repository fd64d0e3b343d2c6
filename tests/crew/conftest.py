import pytest


@pytest.fixture
def root(tmp_path):
    (tmp_path / "project").mkdir()
    return tmp_path / "project"


@pytest.fixture
def write(root):
    """Writes files by their paths from the project's root."""

    def write(files):
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(text.encode())

    return write


@pytest.fixture(autouse=True)
def on_path(tmp_path, monkeypatch):
    """Empties PATH and the personal crew. Call the fixture to put programs on PATH."""
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))

    def add(*names):
        for name in names:
            (folder / name).touch(0o755)

    return add
