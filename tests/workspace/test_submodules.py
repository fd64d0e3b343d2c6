"""Changes to a submodule can't land, and are never dropped in silence."""

import re

import pytest

EDIT = {"sh": "echo mended > sub/lib.txt; echo new > sub/new.txt; touch a.txt"}


@pytest.fixture
def shop(shop):
    (library := shop.folder / "library").mkdir()
    (library / "lib.txt").write_text("real\n")
    (library / ".gitignore").write_text("*.o\n")
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        shop.git(*command, cwd=library)
    shop.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library), "sub")
    shop.commit()
    return shop


def fix(shop, *moves):
    shop.script("developer", fix=list(moves))
    return shop.run("fix", "Mend it")


def test_an_edit_that_is_made_again_waits_and_is_kept(shop):
    text = fix(shop, EDIT).item["text"]
    assert "can't land" in text and "sub/lib.txt" in text and "sub/new.txt" in text
    shop.git("apply", "--check", str(saved_patch(shop, text)))
    assert "+mended" in saved_patch(shop, text).read_text()


def saved_patch(shop, text):
    file = shop.stage / "kept.patch"
    file.write_text(shop.git("show", re.search(r"git show (\w+:[\w.]+)", text)[1]) + "\n")
    return file


def test_the_author_may_do_the_work_elsewhere(shop):
    run = fix(
        shop, EDIT, {"sh": "cp sub/lib.txt b.txt; grep -q mended .git/crewline/submodules.patch && touch c"}
    )
    assert run.code == 0 and "The edits are kept" in run.log, run
    assert "sub/lib.txt" in shop.calls()[1]["prompt"]
    assert shop.git("diff", "--name-only", "HEAD", run.branch).split() == ["a.txt", "b.txt", "c"]
    assert (shop.read(run.branch, "b.txt"), len(shop.landed(run))) == ("real", 1)


def test_a_person_decides_if_nothing_takes_its_place(shop):
    run = fix(shop, EDIT | {"exit": 1, "raw": None}, {})
    assert run.item["kind"] == "waiver" and "sub/lib.txt" in run.item["text"]
    shop.says("approve", run.run, "fix", "--waive")
    assert (shop.resume().code, len(shop.calls())) == (0, 3)


@pytest.mark.parametrize(
    ("command", "said"),
    [
        (f"git update-index --cacheinfo 160000,{'1' * 40},sub", "moved to the commit 1111"),
        ("rm sub/lib.txt", "changed: sub/lib.txt"),
        ("git init -q sub/inner; touch sub/inner/a", "changed: sub/inner"),
        ("git -c protocol.file.allow=always submodule add -q {}/library more", "added as a submodule"),
    ],
)
def test_other_changes_are_sent_back(shop, command, said):
    assert said in fix(shop, {"sh": f"touch a.txt; {command.format(shop.folder)}"}, {}).item["text"]


def test_a_repository_that_was_committed_by_accident_counts_too(shop):
    shop.commit({".gitmodules": None})
    assert "sub/new.txt" in fix(shop, EDIT, {}).item["text"]


def test_what_tools_leave_there_is_no_edit(shop):
    shop.settings(setup="touch sub/built")
    run = fix(shop, {"sh": "touch a.txt sub/lib.o; mkdir sub/__pycache__; touch sub/__pycache__/a.pyc"})
    assert (run.code, len(shop.calls())) == (0, 1), run


def test_a_persons_edit_is_refused_and_stays_in_their_folder(shop):
    run = fix(shop, {"result": {"status": "blocked", "question": "How?"}})
    shop.says("take", run.run, "fix")
    [file] = shop.home.glob("**/taken/**/sub/lib.txt")
    file.write_text("by hand\n")
    assert "sub/lib.txt" in shop.says("give", run.run, "fix", code=2)
    assert file.read_text() == "by hand\n"
