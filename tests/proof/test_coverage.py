"""Changed lines that no test ran."""

import json

import pytest
from harness import need

from crewline.jobs.coverage import read_coverage

LCOV = "TN:\nSF:{work}/src/a.py\nDA:1,1\nDA:2,0\nDA:3,0,checksum\nend_of_record\n"
LCOV += "SF:src/a.py\nDA:3,2\nend_of_record\n"
GO = "mode: set\nexample.com/shop/src/a.go:1.9,1.20 1 1\nexample.com/shop/src/a.go:1.21,2.3 1 0\n"


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff\n" + text.replace("\n", " \r\n")])
@pytest.mark.parametrize(("text", "path"), [(LCOV, "src/a.py"), (GO, "src/a.go")])
def test_a_line_is_missed_if_no_record_ran_it(tmp_path, text, path, saved):
    (tmp_path / "go.mod").write_text("module example.com/shop\n")
    (tmp_path / "report").write_text(saved(text.format(work=tmp_path)), encoding="utf-8")
    assert read_coverage(tmp_path / "report", tmp_path).missed == {path: [2]}


def test_a_folder_is_read_and_other_files_are_no_report(tmp_path):
    assert read_coverage(tmp_path, tmp_path) is None
    (tmp_path / "lcov.info").write_text("<coverage/>")
    assert read_coverage(tmp_path, tmp_path) is None
    (tmp_path / "lcov.info").write_text(LCOV.format(work=tmp_path))
    assert read_coverage(tmp_path, tmp_path).missed == {"src/a.py": [2]}


CALC = "exports.half = (n) => {\n  if (n < 0) {\n    throw new Error('negative');\n  }\n  return n / 2;\n};\n"
TEST = "require('node:test')('{}', () => require('node:assert').equal({}));\n"


def node_project(shop, test):
    need("npm")
    manifest = json.dumps({"name": "shop", "scripts": {"test": "node --test"}})
    shop.commit(
        {".ai/crewline.yaml": None, "package.json": manifest, "calc.js": "", "test/old.test.js": test}
    )
    said = shop.says("init", may_write=[".ai/crewline.yaml"])
    return said, (shop.root / ".ai/crewline.yaml").read_text()


def test_init_turns_coverage_on_and_the_proof_names_the_lines(shop):
    said, _ = node_project(shop, TEST.format("is old", "1, 1"))
    assert "This gate measures coverage" in said
    shop.commit()
    shop.commit({"calc.js": CALC, "test/new.test.js": TEST.format("halves", "require('../calc').half(4), 2")})
    proof = json.loads(shop.says("prove", "--json"))
    assert (proof["evidence"], proof["not_tested"]) == (
        "proven",
        ["No test ran these changed lines: calc.js:3."],
    )


def test_init_goes_without_coverage_where_that_breaks_the_tests(shop):
    said, settings = node_project(
        shop, TEST.format("is not measured", "process.env.NODE_V8_COVERAGE, undefined")
    )
    assert "Trying without coverage" in said and "test passed" in said
    assert "COVERAGE" not in settings
