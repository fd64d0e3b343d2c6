"""crewline, installed as a user would, far from this checkout."""

import shutil
import sys
import sysconfig
from pathlib import Path

import pips
import pytest

pytestmark = pytest.mark.slow

CHECKOUT = Path(__file__).resolve().parents[1]
IMPORT_ALL = """
import importlib, pkgutil
for name in ("cli", "setup", "runs", "reports", "evals", "sync", "engine"):
    package = importlib.import_module(f"crewline.{name}")
    for module in pkgutil.walk_packages(package.__path__, f"crewline.{name}."):
        importlib.import_module(module.name)
"""


@pytest.fixture
def source(shop):
    """A repository with the files as they are now, so that uncommitted changes are tested too."""
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(CHECKOUT / name, shop.root)
    shutil.copytree(CHECKOUT / "src", shop.root / "src")
    shop.commit()
    return shop.root


def wheel(shop, source):
    pips.run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", shop.stage, source, env=shop.env)
    return next(shop.stage.glob("crewline-*.whl"))


def git_url(shop, source):
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_it_installs_outside_the_checkout_and_runs_the_demo(shop, source, package):
    venv = shop.folder / "venv"
    python = venv / "bin" / "python"
    pips.run(sys.executable, "-m", "venv", "--without-pip", venv, env=shop.env)
    install = ["--python", python, "install", "--no-compile", package(shop, source)]
    if package is git_url:  # the wheel's case shows that the dependencies are complete
        install.append("--no-deps")
        next(venv.glob("lib/*/site-packages")).joinpath("ours.pth").write_text(sysconfig.get_path("purelib"))
    pips.run(sys.executable, "-m", "pip", *install, env=shop.env)
    shutil.rmtree(source)

    where = "import crewline.testing; print(crewline.testing.__file__)"
    assert Path(pips.run(python, "-c", where, env=shop.env, cwd=shop.home)).is_relative_to(venv)
    said = pips.run(venv / "bin" / "crewline", "demo", env=shop.env, cwd=shop.home)
    assert "scripted" in said and "3 of 3 tasks done" in said and "Of 3: 3 proven." in said
    steps = ("developer says done", "not accepted: the gate test failed", "landed")
    places = [said.index(f"discount: {step}") for step in steps]
    assert places == sorted(places)
    if package is wheel:  # it has no extra, so nothing that every user needs may import one
        pips.run(python, "-c", IMPORT_ALL, env=shop.env, cwd=shop.home)
    pips.run(venv / "bin" / "crewline", "eject", "template/spec", env=shop.env, cwd=shop.home)
    assert "Acceptance criteria" in (shop.home / ".ai" / "templates" / "spec.md").read_text()
