"""Kinds of repository, and places to start from."""

import pytest
from harness import need

pytestmark = pytest.mark.slow


def lands_cleanly(shop, **options):
    done = shop.run("fix", "Add a file", **options)
    assert done.state == "done", done
    assert shop.git("diff", "--name-only", "HEAD", done.branch) == "fix.txt"


def clone(shop, *options):
    shop.commit({"old.txt": "old\n"})
    shop.git("config", "uploadpack.allowFilter", "true")
    shop.git("clone", "-q", *options, shop.root.as_uri(), str(shop.folder / "clone"))
    shop.root = shop.folder / "clone"


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none"])
def test_shallow_and_partial_clones(shop, option):
    shop.settings(gates=[{"name": "check", "run": "grep old old.txt && git log --oneline"}])
    clone(shop, option)
    lands_cleanly(shop)


@pytest.mark.end_to_end
def test_from_a_subfolder(shop):
    shop.commit({"docs/a.md": "a\n"})
    lands_cleanly(shop, cwd=shop.root / "docs")


def test_a_detached_head(shop):
    shop.git("checkout", "-q", "--detach")
    lands_cleanly(shop)


def test_a_linked_worktree(shop):
    shop.git("worktree", "add", "-q", "-b", "side", str(shop.folder / "side"))
    shop.root = shop.folder / "side"
    shop.settings(gates=[{"name": "check", "run": "test -e side.txt"}])
    shop.commit({"side.txt": "side\n"})
    lands_cleanly(shop)


def add_submodule(shop):
    library = shop.folder / "library"
    library.mkdir()
    (library / "lib.txt").write_text("real\n")
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        shop.git(*command, cwd=library)
    shop.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library), "vendor/library")
    shop.settings(gates=[{"name": "check", "run": "grep real vendor/library/lib.txt"}])
    shop.commit()


def test_a_submodule_has_real_content(shop):
    add_submodule(shop)
    lands_cleanly(shop)


def test_a_submodule_that_is_not_checked_out_is_refused(shop):
    add_submodule(shop)
    shop.git("submodule", "deinit", "-q", "--all")
    assert "git submodule update" in shop.says("run", "fix", "x", code=2)
    assert not shop.calls()


def add_lfs(shop):
    need("git-lfs")
    shop.git("lfs", "install")
    shop.git("lfs", "track", "*.bin")
    shop.settings(gates=[{"name": "check", "run": "grep real data.bin"}])
    shop.commit({"data.bin": "real\n"})


def test_an_lfs_file_has_real_content(shop):
    add_lfs(shop)
    lands_cleanly(shop)


def test_lfs_that_is_not_set_up_is_refused(shop):
    add_lfs(shop)
    shop.git("lfs", "uninstall")
    assert "Git LFS" in shop.says("run", "fix", "x", code=2)


def test_no_repository_and_no_commit(shop):
    assert "not in a git repository" in shop.says("run", "fix", "x", code=2, cwd=shop.stage)
    shop.git("init", "-q", cwd=shop.stage)
    assert "no commit yet" in shop.says("run", "fix", "x", code=2, cwd=shop.stage)
