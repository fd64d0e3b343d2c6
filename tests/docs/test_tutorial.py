"""The tutorial and the README's two commands, as they are written, in the sandbox."""

import shutil

from docs.pages import TOP, blocks
from docs.reader import Reader, commands_to_run, follows

from docs import project

FIRST_USE = "crewline init"


@follows("docs/tutorial.md")
def test_the_tutorial_ends_with_a_fix_and_a_feature_merged(shop, reader):
    project.begin(shop)
    project.script_the_feature(shop)
    assert "3 of 3 tasks done" in reader.run("crewline demo")

    reader.run("crewline init")
    written = (shop.root / ".ai/crewline.yaml").read_text().splitlines()
    assert set(reader.block("backend:").text.splitlines()) <= set(written)
    reader.run("crewline doctor")

    reader.run("crewline run fix")
    assert shop.status().task("fix")["evidence"] == "proven"
    assert "price * quantity" in reader.run("git merge")

    reader.run_in_terminal("crewline run feature", ["", "a", "l"], code=3)
    assert shop.status().item["kind"] == "approval"
    reader.run_in_terminal("crewline resume", ["a"])
    assert "tests/test_export.py::test_to_csv_2" in reader.run("crewline report").replace("\\", "")
    assert "+def to_csv" in reader.run("git merge")

    reader.run("crewline clean")
    assert shop.git("branch", "--format=%(refname:short)") == "main"
    assert shop.git("status", "--porcelain") == ""
    for name, text in (project.QUANTITY | project.EXPORT).items():
        assert (shop.root / name).read_text() == text
    assert "CSV" in (shop.root / "README.md").read_text()


def test_the_readmes_two_commands_give_a_branch_with_the_feature(shop):
    reader = Reader(shop, "README.md")
    project.begin(shop)
    project.script_the_feature(shop)
    reader.run_in_terminal(first_use().text, ["", "a", "a"])
    run = shop.status()
    assert (run.workflow, run.state, run.task("export-csv")["evidence"]) == ("feature", "done", "proven")
    assert "shop/export.py" in shop.files(run.branch)
    assert shop.git("status", "--porcelain") == "?? .ai/"


def test_the_readme_has_no_other_commands_to_run():
    shell = [block for block in blocks(TOP / "README.md") if block.language == "sh"]
    others = [line for block in shell if block != first_use() for line in commands_to_run(block)]
    assert [line.partition("#")[0].strip() for line in others] == ["crewline demo"]  # the tutorial runs it


def test_a_git_older_than_the_readme_asks_for_is_refused(shop):
    assert "git 2.38 or later" in (TOP / "README.md").read_text(encoding="utf-8")
    old_git = (
        f'case " $* " in *" version ") echo git version 2.37.7;; *) exec {shutil.which("git")} "$@";; esac'
    )
    Reader(shop, "README.md").install("git", old_git)
    assert "needs git 2.38 or later" in shop.says("run", "fix", "Add it", code=2)


def first_use():
    return next(block for block in blocks(TOP / "README.md") if block.text.startswith(FIRST_USE))
