"""Checks that a gate's `dir` and `paths` stay in the repository. They may lead up from a package."""

from crewline.crew.settings import SettingsFile
from crewline.model.packages import from_top


def check_gate_paths(file: SettingsFile, package: str) -> None:
    for index, gate in enumerate(file.settings.gates):
        for key, place in [("dir", gate.dir or ""), *(("paths", glob.lstrip("!/")) for glob in gate.paths)]:
            if from_top(package, place).partition("/")[0] == "..":
                raise file.node.at("gates", index, key).error(
                    f'"{key}" should stay inside the repository, and "{place[:80]}" leads out of it.'
                )
