"""What a commit takes from a workspace's files, and what it leaves."""

from pathlib import Path

import pytest

slow = pytest.mark.slow


def fix(shop, *commands):
    shop.script("developer", fix=[{"sh": command} for command in commands])
    run = shop.run("fix", "Change it")
    assert run.code == 0, run
    return run.branch


def changed(shop, branch):
    return set(shop.git("diff", "-z", "--name-only", "--no-renames", "HEAD", branch).split("\0")[:-1])


def touch(*paths):
    return "; ".join(f"mkdir -p '{Path(path).parent}'; echo new >> '{path}'" for path in paths)


def test_what_tools_leave_is_no_work_though_nothing_ignores_it(shop):
    manifests = ("Cargo.toml", "pyproject.toml", "web/package.json")
    kept = ("src/shop.egg-info/PKG-INFO", "tests/old.egg-info/PKG-INFO", "tests/node_modules/a.js")
    shop.commit(dict.fromkeys([*manifests, *kept], "old\n"))
    left = [".venv/lib/a.py", "env/pyvenv.cfg", "env/lib/a.py", "target/debug/a", "new/node_modules/a/a.js"]
    left += ["Cargo.lock", "uv.lock", "web/package-lock.json", "src/__pycache__/a.pyc"]
    left += ["src/shop.egg-info/PKG-INFO", "src/shop.egg-info/requires.txt", "shop.egg-info/PKG-INFO"]
    work = ["src/target/a.rs", "tests/old.egg-info/PKG-INFO", "tests/node_modules/b.js"]
    work += ["new/Cargo.toml", "new/Cargo.lock", "go.sum"]
    assert changed(shop, fix(shop, touch(*left, *work))) == set(work)
    assert "refs/crewline" not in shop.says("clean")


@slow
def test_leftovers_alone_are_no_change(shop):
    shop.settings(limits={"fix_rounds": 0})
    shop.commit({"Cargo.toml": ""})
    shop.script("developer", fix=[{"sh": touch("Cargo.lock", "target/a")}])
    assert "nothing changed" in shop.run("fix", "Change it").item["text"]


@slow
def test_a_lock_file_is_taken_where_gitignore_asks_for_it(shop):
    shop.commit({"Cargo.toml": "", "package.json": "", ".gitignore": "!Cargo.lock\n"})
    assert changed(shop, fix(shop, touch("Cargo.lock", "yarn.lock"))) == {"Cargo.lock"}


@slow
@pytest.mark.parametrize("ignore", ["", "*\n!*/\n!*.txt\n!.gitignore\n"], ids=["nothing", "an allow list"])
def test_what_setup_makes_or_rewrites_and_what_is_carried_stay_out(shop, ignore):
    setup = "mkdir -p out; " + touch("deps/a.txt", "stamp.txt", "version.txt", "local/made.txt")
    shop.settings(setup=setup, carry=["local/secret.txt"])
    shop.commit({".gitignore": ignore, "version.txt": "1\n"})
    shop.write({"local/secret.txt": "hush\n"})
    work = {"a.txt", "local/app.txt", "out/a.txt"}
    assert changed(shop, fix(shop, touch("deps/b.txt", "local/secret.txt", *work))) == work


@slow
def test_odd_names_links_modes_and_deletions_land_as_they_are(shop):
    shop.commit(dict.fromkeys(["gone", "run.sh", "to-folder", "to-file/a", "to-link/a", "é old"], "old\n"))
    shop.git("config", "core.fileMode", "false")
    names = ["a b", "-n", "é'\"", "line\nbreak", "tab\t", "*", ":(top)x", "back\\slash", "[a]/#!"]
    commands = (
        "rm -r gone to-folder to-file to-link 'é old'; chmod +x run.sh; mkdir to-folder empty; mkfifo pipe;"
        f"echo > to-folder/a; echo > to-file; ln -s {shop.root} to-link; ln -s nowhere dangling"
    )
    shop.script("developer", fix=[{"write": dict.fromkeys(names, "odd\n"), "sh": commands}])
    run = shop.run("fix", "Change it")
    assert run.code == 0, run
    entries = shop.git("ls-tree", "-rz", run.branch).split("\0")[:-1]
    modes = {entry.split("\t", 1)[1]: entry[:6] for entry in entries}
    plain = [*names, "to-folder/a", "to-file", "README.md", ".gitignore", ".ai/crewline.yaml"]
    special = {"run.sh": "100755", "to-link": "120000", "dangling": "120000"}
    assert modes == dict.fromkeys(plain, "100644") | special
    shop.says("clean")


@slow
@pytest.mark.end_to_end
def test_a_name_that_is_not_utf8_lands(shop):
    shop.tasks(a=[])
    shop.settings(review=["code-reviewer"])
    shop.script("developer", a=[{"sh": "echo odd > \"$(printf 'caf\\351')\""}])
    run = shop.run()
    assert run.code == 0, run
    assert '"caf\\351"' in shop.files(run.branch)


@slow
@pytest.mark.parametrize("autocrlf", ["false", "true"])
def test_line_endings_follow_the_attributes_and_untouched_files_stay(shop, autocrlf):
    shop.commit({"legacy.txt": "one\r\n", "run.bat": "one\n"})
    shop.write({".gitattributes": "*.txt text\n*.bat text eol=crlf\n"})
    shop.git("add", ".gitattributes")
    shop.git("commit", "-m", "Attributes")
    shop.git("config", "core.autocrlf", autocrlf)
    shop.git("config", "core.safecrlf", "true")
    shop.settings(gates=[{"name": "check", "run": "test $(wc -c < run.bat) = $((5 * $(wc -l < run.bat)))"}])
    branch = fix(shop, r"touch legacy.txt; printf 'two\r\n' | tee -a run.bat > new.txt")
    assert changed(shop, branch) == {"run.bat", "new.txt"}
    assert [shop.git("cat-file", "-s", f"{branch}:{name}") for name in ("run.bat", "new.txt")] == ["8", "4"]


def test_a_link_in_place_of_a_folder_is_not_followed(shop):
    theirs = shop.folder / "theirs"
    (theirs / ".git").mkdir(parents=True)
    (theirs / "x.py").write_text("x\n")
    shop.commit({"vendor/x.py": "x\n"})
    shop.tasks(a=[])
    shop.script("developer", a=[{"sh": f"rm -r vendor; ln -s {theirs} vendor"}])
    run = shop.run()
    assert (theirs / ".git").exists()
    assert shop.git("ls-tree", run.branch, "vendor").startswith("120000")


def test_a_commit_in_a_submodule_is_blocked_even_if_git_is_told_to_ignore_it(shop):
    shop.git("clone", "-q", str(shop.root), str(shop.folder / "lib"))
    shop.git("-c", "protocol.file.allow=always", "submodule", "add", str(shop.folder / "lib"), "sub")
    shop.git("config", "-f", ".gitmodules", "submodule.sub.ignore", "all")
    shop.tasks(a=[])
    inside = "cd sub; git init -q; git commit -q --allow-empty -m Mine"
    shop.script("developer", a=[{"write": {"a.txt": ""}, "sh": inside}])
    run = shop.run()
    assert "moved to another commit: sub" in run.item["text"]
    assert shop.git("rev-parse", f"{run.branch}:sub") == shop.git("rev-parse", "HEAD:sub")
