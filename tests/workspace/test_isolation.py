"""Whatever an agent does with git, the user's checkout stays as it was. `shop` checks that each time."""

import pytest

HOOKS = ("pre-commit", "commit-msg", "post-commit", "post-checkout", "post-index-change")
HOOKS += ("reference-transaction", "pre-auto-gc")
WORK = "echo work > a.txt"
COMMIT = f"{WORK}; git add -A; git commit -m Mine"
RAMPAGES = {
    "history": f"{COMMIT}; git checkout -b side; git branch -D work; git branch -D trunk; git tag -d v1;"
    "echo more >> README.md; git stash; git stash clear; git update-ref refs/heads/trunk HEAD;"
    "git update-ref -d refs/heads/side; git reset --hard trunk; git config user.name Eve;"
    "git config --global user.name Eve; git reflog expire --expire=now --all; git gc --prune=now",
    "no git": f"rm -rf .git; {COMMIT}; git stash; git reset --hard; git clean -fdx",
    "new git": f"rm -rf .git; git init; {COMMIT}",
    "git as a file": f"rm -rf .git; echo 'gitdir: nowhere' > .git; {WORK}",
    "index tricks": f"{WORK}; echo a.txt >> .git/info/exclude; git rm -r --cached .; touch .git/index.lock",
}


def hooks(shop, folder):
    folder.mkdir(exist_ok=True)
    for name in HOOKS:
        (folder / name).write_text(f'#!/bin/sh\n[ -z "$BY_HAND" ] && echo {name} >> {shop.stage}/hooks\n:\n')
        (folder / name).chmod(0o755)


@pytest.fixture
def dirty(shop):
    shop.commit({"staged": "old\n", "unstaged": "old\n"})
    shop.git("tag", "v1")
    shop.git("branch", "side")
    shop.write({"README.md": "stashed\n"})
    shop.git("stash")
    shop.write({"staged": "new\n"})
    shop.git("add", "staged")
    shop.write({"unstaged": "new\n", "untracked": "new\n", "mine.ignored": "new\n"})
    return shop


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[] if name == "history" else pytest.mark.slow) for name in RAMPAGES]
)
def test_an_agents_git_commands_reach_nothing_of_the_users(dirty, name):
    hooks(dirty, dirty.root / ".git" / "hooks")
    dirty.script("developer", fix=[{"sh": RAMPAGES[name]}])
    run = dirty.run("fix", "Change it")
    assert (run.code, dirty.landed(run)) == (0, ["Change it"]), run
    assert dirty.git("diff", "--name-only", "HEAD", run.branch) == "a.txt"
    assert dirty.git("log", "-1", "--format=%an", run.branch) == "Ada"
    assert "staged, unstaged, untracked" in run.warnings[0]
    assert not (dirty.stage / "hooks").exists()
    dirty.git("fsck", "--strict")


@pytest.mark.slow
def test_global_hooks_neither_run_nor_change_and_an_agents_own_never_run_for_us(shop):
    hooks(shop, shop.home / "hooks")
    shop.git("config", "--global", "core.hooksPath", str(shop.home / "hooks"))
    plant = (
        f"{COMMIT}; hooks=$(git rev-parse --git-path hooks); mkdir -p $hooks;"
        f"cp {shop.home}/hooks/pre-commit $hooks/planted; cp {shop.home}/hooks/* $hooks;"
        "git config core.fsmonitor $hooks/planted; git config filter.x.clean $hooks/planted;"
        "echo '* filter=x' > .gitattributes"
    )
    shop.script("developer", fix=[{"sh": plant}])
    assert shop.run("fix", "Change it").code == 0
    assert not (shop.stage / "hooks").exists()
    assert not (shop.home / "hooks" / "planted").exists()


@pytest.mark.slow
def test_a_repository_made_inside_lands_as_files_and_is_gone_for_the_next_agent(shop):
    shop.commit({"src/a.txt": ""})
    shop.tasks(a=[], b=["a"])
    nested = (
        f"for d in src new new/deep; do git init $d; (cd $d; {COMMIT}); done; git init bare; touch bare/a"
    )
    shop.script("developer", a=[{"sh": nested}], b=[{"sh": "git -C src rev-parse --show-prefix > b.txt"}])
    run = shop.run()
    assert {"src/a.txt", "new/a.txt", "new/deep/a.txt", "bare/a"} <= set(shop.files(run.branch))
    assert shop.read(run.branch, "b.txt") == "src/"


@pytest.mark.slow
@pytest.mark.end_to_end
def test_started_from_a_git_hook_it_leaves_the_users_index_alone(dirty):
    git_dir = dirty.root / ".git"
    dirty.env |= {"GIT_DIR": str(git_dir), "GIT_INDEX_FILE": str(git_dir / "index")}
    dirty.script("developer", fix=[{"sh": COMMIT}])
    assert dirty.landed(dirty.run("fix", "Change it")) == ["Change it"]
