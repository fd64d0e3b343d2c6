"""The real agent CLIs, at the versions that tests/clis/package.json pins."""

import json
import os
import shutil
from pathlib import Path

import pytest

KINDS = ("claude", "codex", "opencode")
# opencode runs on Bun, whose optimising compiler costs more than it saves in a call of a few seconds.
THRIFT = {"BUN_JSC_useDFGJIT": "0"}

_PINS = Path(__file__).parent / "clis" / "package.json"
_MODULES = Path(__file__).parent.parent / ".tools" / "clis" / "node_modules"


def bin_folder():
    """Where the pinned CLIs are. Skips the test if they are not installed, and fails it in CI."""
    for package, version in json.loads(_PINS.read_text())["dependencies"].items():
        manifest = _MODULES / package / "package.json"
        if not manifest.exists() or json.loads(manifest.read_text())["version"] != version:
            give_up = pytest.fail if os.environ.get("CI") else pytest.skip
            give_up(f"{package} {version} is not installed in .tools/clis. Run scripts/test.")
    return _MODULES / ".bin"


def search_path():
    """A PATH with the pinned CLIs first, then what they need: rg, node, git, bwrap and the system's tools."""
    folders = [bin_folder()]
    # opencode would download rg, and codex comes with one.
    folders += [rg.parent for rg in _MODULES.glob("@openai/*/vendor/*/codex-path/rg*")]
    folders += [
        Path(found).parent for name in ("node", "git", "bwrap", "socat") if (found := shutil.which(name))
    ]
    return os.pathsep.join([*map(str, folders), os.defpath])
