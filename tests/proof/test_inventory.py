from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crewline.jobs.junit import read_reports
from crewline.model.inventory import missing, title_of

NAMES = st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from(["", "[1]", "[2]"])).map("".join))


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(NAMES, NAMES)
def test_missing_is_the_shortfall_of_each_test_whatever_its_parameters(wanted, found):
    def tests(names):
        return Counter(name[0] for name in names)

    lost = missing(wanted, found)
    assert tests(lost) == tests(wanted) - tests(found)
    assert Counter(lost) <= Counter(wanted) - Counter(found)


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("tests/test_a.py::Cart::test_sum[a::b > 1.5]", "test_sum"),
        ("tests.test_a.Cart.test_sum", "test_sum"),
        ("src/a.test.js > cart > sums [] to 0.0", "sums [] to 0.0"),
        ("src/lib.rs - cart::total (line 3)", "total"),
        ("CartTest::testSum with data set #1", "testSum"),
        ("shop.CartTest::sums(int, int)[2]", "sums"),
    ],
)
def test_a_title_is_the_tests_own_name(name, title):
    assert title_of(name) == title


SUREFIRE = """<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="shop.CartTest" tests="5"><properties><property name="a" value="b"/></properties>
  <testcase name="sums" classname="shop.CartTest"><system-out><![CDATA[<failure/>]]></system-out></testcase>
  <testcase name="retried" classname="shop.CartTest"><flakyFailure message="once"/></testcase>
  <testcase name="later" classname="shop.CartTest"><skipped/></testcase>
  <testcase name="wrong" classname="shop.CartTest"><failure message="expected: &lt;3&gt;"/></testcase>
  <testcase name="throws" classname="shop.CartTest"><error type="java.lang.Error"/></testcase>
</testsuite>"""


def test_surefire_reports_are_read_together_or_not_at_all(tmp_path):
    files = [tmp_path / name for name in ("absent.xml", "TEST-Cart.xml", "TEST-Tax.xml")]
    files[1].write_text(SUREFIRE)
    files[2].write_text('<testsuite><testcase name="rate" classname="shop.TaxTest"/></testsuite>')
    found = read_reports(files, tmp_path)
    assert found.from_report
    assert found.passed == ["shop.CartTest::sums", "shop.CartTest::retried", "shop.TaxTest::rate"]
    assert [case.ending for case in found.cases[2:5]] == ["skipped", "failed", "broken"]
    files[2].write_text(SUREFIRE[:300])
    assert read_reports(files, tmp_path) is None


def test_a_report_that_is_a_link_is_not_followed(tmp_path):
    (tmp_path / "real.xml").write_text(SUREFIRE)
    (tmp_path / "link.xml").symlink_to("real.xml")
    assert read_reports([tmp_path / "link.xml"], tmp_path) is None
