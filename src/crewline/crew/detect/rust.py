"""Cargo."""

import shlex
from functools import cache

from crewline.crew.detect.findings import Findings
from crewline.crew.detect.folders import is_sample, joined, nearest
from crewline.crew.detect.packages import MAX_PACKAGE_GATES, Needs, dependencies_of, listed, paths
from crewline.crew.detect.project import ProjectFiles, Table

MANIFESTS = ("Cargo.toml",)
_SHARED = ("Cargo.toml", "Cargo.lock", "rust-toolchain*", ".cargo")
_KINDS = ("dependencies", "dev-dependencies", "build-dependencies")
_TEST = "cargo test --no-fail-fast"


def detect(project: ProjectFiles) -> Findings | None:
    if not project.first("Cargo.toml"):
        return None
    manifest = project.toml("Cargo.toml")
    found = Findings("Cargo.toml", setup=["cargo fetch"])
    # Inside a workspace, `--all` and `--workspace` would reach beyond this crate.
    is_member = not manifest.at("workspace") and any(
        above.toml("Cargo.toml").at("workspace") for above, _ in project.above()
    )
    every, workspace = ("", "") if is_member else (" --all", " --workspace")
    if config := project.first("rustfmt.toml", ".rustfmt.toml"):
        found.add_gate("format", f"cargo fmt{every} --check", config, fix=f"cargo fmt{every}")
    in_manifest = manifest.at("lints", "clippy") or manifest.at("workspace", "lints", "clippy")
    if config := "Cargo.toml" if in_manifest else project.first("clippy.toml", ".clippy.toml"):
        clippy = f"cargo clippy{workspace} --all-targets"
        found.add_gate("lint", f"{clippy} -- -D warnings", config, fix=f"{clippy} --fix --allow-dirty")

    @cache
    def needs(folder: str) -> list[str]:
        return _needs(project, manifest, folder)

    found.needs = dependencies_of(".", needs)
    crates = project.tree.folders_with("Cargo.toml")
    members = _members(manifest, crates, needs)
    if manifest.at("workspace"):  # crates that it does not list are not meant to be built
        found.covered_folders = [
            each for each in crates if not project.toml(f"{each}/Cargo.toml").at("workspace")
        ]
    members = [each for each in members if not is_sample(each)]
    if not members or len(members) > MAX_PACKAGE_GATES:
        found.add_gate("test", f"cargo test{workspace} --no-fail-fast", "Cargo.toml")
        return found
    if name := manifest.at("package", "name").text:
        found.add_gate("test", f"{_TEST} -p {shlex.quote(name)}", "Cargo.toml")
    for folder in members:
        member = Findings("Cargo.toml")
        member.add_gate("test", _TEST, "Cargo.toml")
        found.add_member(folder, member, paths(project, folder, needs, _SHARED))
    return found


def _members(manifest: Table, crates: list[str], needs: Needs) -> list[str]:
    """The crates that the workspace lists, and those that a member depends on by path."""
    workspace = manifest.at("workspace")
    if not workspace:
        return []
    named = listed(crates, workspace.at("members").texts)
    reached = {*named, *(each for folder in [".", *named] for each in dependencies_of(folder, needs))}
    excluded = [joined(".", each) for each in workspace.at("exclude").texts]
    return [each for each in crates if each != "." and each in reached and not nearest(each, excluded)]


def _needs(project: ProjectFiles, top: Table, folder: str) -> list[str]:
    """The folders of a crate's path dependencies. `top` is the workspace's manifest."""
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
