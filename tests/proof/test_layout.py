import pytest

from crewline.model.settings import Settings
from crewline.proof import layout
from crewline.proof.scripts import loaded_by, reach

TESTS = """tests/helpers.py pkg/test_a.py a_test.go pkg/testdata/in.json src/a.spec.tsx src/__mocks__/fs.js
src/__snapshots__/a.snap src/test/java/ATest.java tests/CartTest.php internal/testutil/same.go
spec/a_spec.rb"""
CODE = """shop.py contest.py latest.js api_spec.py spec/openapi.yaml test_mode.go src/main/java/ABTest.java
src/pkg/testing/client.py"""


@pytest.mark.parametrize("path", TESTS.split() + CODE.split())
def test_tests_are_told_from_code(path):
    assert layout.is_test_file(path, Settings()) == (path in TESTS.split())


def test_settings_add_files_and_take_them_out():
    settings = Settings(test_files=["checks/", "!src/pkg/test/**"], harness_files=["run.cfg"])
    assert layout.is_test_file("checks/a.txt", settings)
    assert not layout.is_test_file("src/pkg/test/client.py", settings)
    assert layout.is_harness_file("run.cfg", settings)
    assert not layout.is_harness_file("run.cfg", Settings())


def test_a_new_module_shadows_the_runner_only_where_python_would_import_it():
    assert all(map(layout.shadows_runner, ["pytest.py", "src/unittest/__init__.py", "argparse.py"]))
    assert not any(map(layout.shadows_runner, ["shop/json.py", "statistics.py", "test/__init__.py"]))


def test_a_gate_reaches_its_scripts_but_not_the_product():
    files = {
        "Makefile": "include rules.mk\ntest: check.c src/runner.py\n\tsh scripts/run_tests.sh\n",
        "scripts/run_tests.sh": "npm test",
        "package.json": '{"scripts": {"test": "node -r ./hook.js --test", "start": "node app.js"}}',
    } | dict.fromkeys(["rules.mk", "check.c", "src/runner.py", "hook.js", "app.js"], "")
    found = reach("make test", files, files.get)
    assert found.files & set(files) == {"Makefile", "rules.mk", "scripts/run_tests.sh", "hook.js"}
    assert "GNUmakefile" in found.files
    assert found.scripts == {"pretest", "test", "posttest"}


@pytest.mark.parametrize(
    ("name", "text", "loaded"),
    [
        ("pyproject.toml", 'name = "shop"\naddopts = ["-p", "shop.plug"]', "src/shop/plug.py"),
        ("conftest.py", 'import shop\npytest_plugins = [\n"shop.plug",\n]', "src/shop/plug.py"),
        (
            "jest.config.js",
            "x = { setupFiles: ['<rootDir>/pre'], collectCoverageFrom: ['app.js'] }",
            "pre.js",
        ),
    ],
)
def test_settings_name_what_the_runner_loads(name, text, loaded):
    assert loaded_by(name, text, {"shop.py", "src/shop/plug.py", "pre.js", "app.js"}) == {loaded}


def test_a_test_file_whose_name_is_not_a_valid_pattern_is_no_fault(shop):
    """Next.js has such names. The file contains no test, so the proof searches for code that imports it."""
    shop.commit({"pages/[user-id].test.js": "// Tests will go here.\n"})
    assert "evidence:" in shop.says("prove")
