"""Cargo."""

import shlex
from functools import cache

from crewline.crew.detect.packages import MOST_GATES, Needs, listed, needed, paths
from crewline.crew.detect.project import Found, ProjectFiles, Table
from crewline.crew.detect.tree import is_sample, joined, nearest

MANIFESTS = ("Cargo.toml",)
_SHARED = ("Cargo.toml", "Cargo.lock", "rust-toolchain*", ".cargo")
_KINDS = ("dependencies", "dev-dependencies", "build-dependencies")
_TEST = "cargo test --no-fail-fast"


def detect(project: ProjectFiles) -> Found | None:
    if not project.first("Cargo.toml"):
        return None
    manifest = project.toml("Cargo.toml")
    found = Found("Cargo.toml", setup=["cargo fetch"])
    is_member = not manifest.at("workspace") and any(
        above.toml("Cargo.toml").at("workspace") for above, _ in project.above()
    )
    every, workspace = ("", "") if is_member else (" --all", " --workspace")
    if config := project.first("rustfmt.toml", ".rustfmt.toml"):
        found.gate("format", f"cargo fmt{every} --check", config, fix=f"cargo fmt{every}")
    in_manifest = manifest.at("lints", "clippy") or manifest.at("workspace", "lints", "clippy")
    if config := "Cargo.toml" if in_manifest else project.first("clippy.toml", ".clippy.toml"):
        clippy = f"cargo clippy{workspace} --all-targets"
        found.gate("lint", f"{clippy} -- -D warnings", config, fix=f"{clippy} --fix --allow-dirty")

    @cache
    def needs(folder: str) -> list[str]:
        return _needs(project, manifest, folder)

    found.needs = needed(".", needs)
    crates = project.tree.folders_with("Cargo.toml")
    members = _members(manifest, crates, needs)
    if manifest.at("workspace"):  # what it excludes or forgets is not meant to be built with it
        found.claims = [each for each in crates if not project.toml(f"{each}/Cargo.toml").at("workspace")]
    members = [each for each in members if not is_sample(each)]
    if not members or len(members) > MOST_GATES:
        found.gate("test", f"cargo test{workspace} --no-fail-fast", "Cargo.toml")
        return found
    if name := manifest.at("package", "name").text:
        found.gate("test", f"{_TEST} -p {shlex.quote(name)}", "Cargo.toml")
    for folder in members:
        member = Found("Cargo.toml")
        member.gate("test", _TEST, "Cargo.toml")
        found.add(folder, member, paths(project, folder, needs, _SHARED))
    return found


def _members(manifest: Table, crates: list[str], needs: Needs) -> list[str]:
    """Those that are listed, and those that a member depends on by path."""
    workspace = manifest.at("workspace")
    if not workspace:
        return []
    named = listed(crates, workspace.at("members").texts)
    reached = {*named, *(each for folder in [".", *named] for each in needed(folder, needs))}
    excluded = [joined(".", each) for each in workspace.at("exclude").texts]
    return [each for each in crates if each != "." and each in reached and not nearest(each, excluded)]


def _needs(project: ProjectFiles, top: Table, folder: str) -> list[str]:
    manifest = project.toml(f"{folder}/Cargo.toml")
    owners = [manifest, *manifest.at("target").values]
    found = []
    for table in (owner.at(kind) for owner in owners for kind in _KINDS):
        for name in table.names:
            if path := table.at(name, "path").text:
                found.append(joined(folder, path))
            elif table.at(name, "workspace") and (
                path := top.at("workspace", "dependencies", name, "path").text
            ):
                found.append(joined(".", path))
    patches = [entry.at("path").text for source in top.at("patch").values for entry in source.values]
    return found + [joined(".", path) for path in patches if path]
