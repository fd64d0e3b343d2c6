"""The source release of cachetools as a repository, and small functions to add to it."""

import shutil
import sys
import tarfile
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import clis
import pips
from filelock import FileLock
from harness import need

RELEASE = "cachetools==8.0.5"
_KEPT = Path(__file__).parents[1] / ".tools" / f"{RELEASE.replace('==', '-')}.tar.gz"
_TOOLS = ("pip", "pytest", "pytest-cov", "ruff", "setuptools", "setuptools-scm")
_SEEDING_PYTHON = """\
#!/bin/sh
[ "$1 $2" = "-m venv" ] || exec "{python}" "$@"
"{python}" "$@" --without-pip && cd "$3"/lib/*/site-packages && echo "{tools}" > tools.pth
"""
PACKAGE = "src/cachetools"

# Each task's function, which calls the one before it, and what its test asserts about a half-full cache.
FUNCTIONS = {
    "room": ("cache.maxsize - cache.currsize", "room(cache) == 2"),
    "used": ("1 - room(cache) / cache.maxsize", "used(cache) == 0.5"),
    "percent": ("round(100 * used(cache))", "percent(cache) == 50"),
    "gauge": ('"#" * (percent(cache) // 10)', 'gauge(cache) == "#####"'),
    "report": ('f"{type(cache).__name__} {gauge(cache)}"', 'report(cache) == "LRUCache #####"'),
}
BEFORE = dict(zip(list(FUNCTIONS)[1:], FUNCTIONS, strict=False))
TEST = """\
from cachetools import LRUCache
from cachetools.{name} import {name}


def test_{name}():
    cache = LRUCache(maxsize=4)
    cache.update(a=1, b=2)
    assert {assertion}
"""


def files_of(name):
    value, assertion = FUNCTIONS[name]
    imports = f"from .{BEFORE[name]} import {BEFORE[name]}\n\n\n" if name in BEFORE else ""
    return {
        f"{PACKAGE}/{name}.py": f"{imports}def {name}(cache):\n    return {value}\n",
        f"tests/test_{name}.py": TEST.format(name=name, assertion=assertion),
    }


def only(*names):
    """The option with which pytest reads only these tests' files, whether or not they exist yet."""
    return f"-o 'python_files={' '.join(f'test_{name}.py' for name in names)}'"


def unpack(shop):
    """It has no .gitignore, so any litter would be committed."""
    need("bwrap")
    tools = shop.folder / "bin"
    tools.mkdir()
    (tools / "python3").symlink_to(Path(sys.executable).resolve())
    shop.env |= pips.variables() | {"PATH": f"{tools}:{clis.search_path()}"}
    # The project's suite runs dozens of times, and needs no rewritten assertions.
    shop.env |= {"PYTEST_ADDOPTS": "--assert=plain", "PIP_COMPILE": "0"}
    with tarfile.open(_archive(shop)) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # Debian 12's Python has none
        archive.extractall(shop.stage)
    shop.git("rm", "-rq", ".")
    unpacked = shop.stage / RELEASE.replace("==", "-")
    shutil.copytree(unpacked, shop.root, ignore=shutil.ignore_patterns("*.egg-info"), dirs_exist_ok=True)


def seed_venvs(shop):
    """Makes `python3 -m venv` give an environment that already has pip and the project's tools.

    Installing them takes most of a run's time, since each workspace does it. `setup` still runs as `init`
    wrote it, and pip still builds and installs the project itself.
    """
    tools, python3 = _tools(shop), shop.folder / "bin" / "python3"
    script = _SEEDING_PYTHON.format(python=python3.resolve(), tools=tools)
    python3.unlink()
    python3.write_text(script)
    python3.chmod(0o755)
    shop.env["PATH"] += f":{tools / 'bin'}"
    shop.env |= {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0"}  # to pip, 0 means that there is none


def _tools(shop):
    folder = _KEPT.with_name(f"{_KEPT.name.removesuffix('.tar.gz')}-tools-{sys.implementation.cache_tag}")
    with FileLock(f"{folder}.lock"):
        if not (folder / "installed").exists():
            install = ("install", "--compile", "--upgrade", "--target", folder, *_TOOLS)
            pips.run(sys.executable, "-m", "pip", *install, env=shop.env)
            (folder / "installed").touch()
    return folder


def _archive(shop):
    """Kept, since pip builds a source release's metadata at every download."""
    if not _KEPT.exists():
        _KEPT.parent.mkdir(exist_ok=True)
        # Beside its place, so that a test in another process never sees half a file.
        with tempfile.TemporaryDirectory(dir=_KEPT.parent) as folder:
            # Not `:all:`, which would build the build tools from source too.
            download = ("download", "--no-binary", "cachetools", "--no-deps", "-d", folder, RELEASE)
            pips.run(sys.executable, "-m", "pip", *download, env=shop.env)
            (Path(folder) / _KEPT.name).replace(_KEPT)
    return _KEPT


def suite_in_a_clone(project, branch):
    """The names of the tests that pass, with nothing of crewline's involved. None may fail."""
    clone, report = project.folder / "clone", project.folder / "clone.xml"
    project.git("clone", "-q", "-b", branch, ".", str(clone))
    env = project.env | {"PYTHONPATH": str(clone / "src")}
    pips.run(sys.executable, "-m", "pytest", f"--junitxml={report}", env=env, cwd=clone)
    return [case.get("name") for case in ElementTree.parse(report).iter("testcase") if len(case) == 0]
