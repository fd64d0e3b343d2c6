"""The shortcuts that avoid starting git give the same results as git."""

import os
import random

import pytest

from crewline.git import commits
from crewline.git.repository import Repository
from crewline.workspace.files import make_exact

NAMES = ["a", "a.b", "a-b", "a b", "é", "z\n", "0", "-x"]


def some_files(chance):
    files = {}
    for _ in range(12):
        path = "/".join(chance.choices(NAMES, k=chance.randint(1, 3)))
        if not any(f"{path}/".startswith(f"{each}/") or each.startswith(f"{path}/") for each in files):
            files[path] = chance.choice(["", "one\n", "two\0", "three"])
    return files


@pytest.mark.parametrize("seed", range(4))
def test_reading_editing_and_comparing_trees(shop, seed):
    chance = random.Random(seed)
    shop.commit(files := some_files(chance))
    repo, base = Repository.find(shop.root), shop.git("rev-parse", "HEAD")
    assert {path: repo.read(base, path).decode() for path in files} == files
    assert repo.read(base, "a/b/c/d") is None
    path = chance.choice(sorted(files))
    tree = commits.edited(repo, base, {path: ("100644", commits.blob(repo, b"new"))})
    shop.commit({path: "new"})
    assert tree == shop.git("rev-parse", "HEAD^{tree}")
    assert repo.changed(base, commits.commit(repo, tree, base, "A message\n")) == [path]
    shop.git("fsck", "--strict")


def test_a_folder_is_made_exact_without_writing_through_links(tmp_path):
    outside, folder = tmp_path / "outside", tmp_path / "folder"
    outside.mkdir()
    (outside / "file").write_text("theirs")
    (folder / "is-a-file").mkdir(parents=True)
    (folder / "extra").touch()
    (folder / "inner").symlink_to(outside)
    (folder / "soft").symlink_to(outside / "file")
    os.link(outside / "file", folder / "hard")
    make_exact(folder, {"is-a-file": b"1", "inner": {"file": b"2"}, "soft": b"theirs", "hard": b"ours!!"})
    found = {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    assert found == {"is-a-file": b"1", "inner/file": b"2", "soft": b"theirs", "hard": b"ours!!"}
    assert not any(path.is_symlink() for path in folder.iterdir())
    assert (outside / "file").read_text() == "theirs"
