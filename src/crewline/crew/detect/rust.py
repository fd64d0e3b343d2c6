"""Cargo."""

from crewline.crew.detect.project import Found, ProjectFiles


def detect(project: ProjectFiles) -> Found | None:
    if not project.first("Cargo.toml"):
        return None
    manifest = project.toml("Cargo.toml")
    found = Found("Cargo.toml", setup=["cargo fetch"])
    if config := project.first("rustfmt.toml", ".rustfmt.toml"):
        found.gate("format", "cargo fmt --all --check", config, fix="cargo fmt --all")
    in_manifest = manifest.at("lints", "clippy") or manifest.at("workspace", "lints", "clippy")
    if config := "Cargo.toml" if in_manifest else project.first("clippy.toml", ".clippy.toml"):
        clippy = "cargo clippy --workspace --all-targets"
        found.gate("lint", f"{clippy} -- -D warnings", config, fix=f"{clippy} --fix --allow-dirty")
    found.gate("test", "cargo test --workspace --no-fail-fast", "Cargo.toml")
    return found
