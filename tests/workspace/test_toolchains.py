"""A job may fetch a pinned version of a tool, but not to where the user's own tools would find it."""

import pytest
from harness import need

# A tool's folder as a job names it, the user's own, a version that the user has, and one to fetch.
FOLDERS = [
    ("$PNPM_HOME", ".local/share/pnpm", ".tools/pnpm/9.0.0", ".tools/pnpm/10.0.0"),
    ("$COREPACK_HOME", ".cache/node/corepack", "v1/yarn/4.0.0", "v1/yarn/4.1.0"),
    ("$RUSTUP_HOME", ".rustup", "toolchains/stable", "toolchains/1.80"),
    ("$HOME/.gradle/wrapper", ".gradle/wrapper", "dists/gradle-8/abc", "dists/gradle-9/abc"),
    ("$GOMODCACHE", "go/pkg/mod", "golang.org/toolchain@v1", "golang.org/toolchain@v2"),
]
UV = ".local/share/uv/python/cpython-3.9"


@pytest.fixture
def shop(shop):
    need("bwrap")
    shop.env["CREWLINE_SANDBOX"] = "bubblewrap"
    for _, theirs, installed, _ in FOLDERS:
        (shop.home / theirs / installed).mkdir(parents=True)
        (shop.home / theirs / installed / "tool.ok").write_text("the user's\n")
    (shop.home / UV / "bin").mkdir(parents=True)
    (shop.home / UV / "bin/their-python").symlink_to(need("true"))
    return shop


def test_a_job_finds_the_user_s_versions_and_fetches_others_to_a_folder_of_its_own(shop):
    places = [f"{folder}/{new}" for folder, _, _, new in FOLDERS] + ["$UV_PYTHON_INSTALL_DIR/cpython-3.14"]
    fetch = " && ".join(f"mkdir -p {each} && echo WHO >> {each}/planted" for each in places)
    find = " && ".join(f"grep -q user {folder}/{old}/tool.ok" for folder, _, old, _ in FOLDERS)
    spoil = "; ".join(f"echo spoilt > {folder}/{old}/tool.ok" for folder, _, old, _ in FOLDERS)
    clean = " && ".join(f"grep -q setup {each}/planted && ! grep agent {each}/planted" for each in places)
    fetch_module = "touch $GOMODCACHE/golang.org/x/a"
    shop.settings(
        sandbox="require",
        setup=f"{fetch.replace('WHO', 'setup')} && {find} && their-python && {fetch_module}",
        gates=[{"name": "check", "run": f"{find} && {clean}"}],
    )
    shop.script("developer", fix=[{"sh": f"{spoil}; {fetch.replace('WHO', 'agent')} && touch fetched.txt"}])
    run = shop.run("fix", "Greet")
    assert run.code == 0 and "fetched.txt" in shop.files(run.branch), run
    planted = list(shop.home.rglob("planted"))
    assert planted and all("/crewline/" in str(each.relative_to(shop.home)) for each in planted)
    assert (shop.home / "go/pkg/mod/golang.org/x/a").exists()
