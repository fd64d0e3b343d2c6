"""The `notify` command."""

import json

import pytest

pytestmark = pytest.mark.slow
ASKS = "steps:\n  - id: sign\n    approve: Ship $(it)?\n"


def test_each_event_is_told_once_across_resumes(shop):
    log = shop.stage / "told"
    shop.settings(notify=f'cat >> {log}; echo "$CREWLINE_EVENT $PWD $CREWLINE_MESSAGE" >> {log}.short')
    shop.write({".ai/workflows/asks.yaml": ASKS})
    waiting = shop.run("asks")
    shop.resume()
    shop.says("approve", waiting.run)
    assert shop.resume().warnings == waiting.warnings
    shop.resume()
    by_yes = shop.run("asks", "--yes")
    told = [json.loads(line) for line in log.read_text().splitlines()]
    assert [(each["run"], each["event"], each["item"]) for each in told] == [
        (waiting.run, "waiting", waiting.item),
        (waiting.run, "done", None),
        (by_yes.run, "done", None),
    ]
    first = (shop.stage / "told.short").read_text().splitlines()[0]
    assert first == f"waiting {shop.root} Run {waiting.run} waits: Ship $(it)?"


@pytest.mark.parametrize(
    ("command", "warning"),
    [("echo no mail; exit 7", "exited with 7. no mail"), ("sleep 60", "was stopped after 1 s")],
)
@pytest.mark.end_to_end
def test_its_failure_is_only_a_warning(shop, command, warning):
    shop.settings(notify=command, limits={"gate_timeout_s": 1})
    shop.write({".ai/workflows/asks.yaml": ASKS})
    done = shop.run("asks", "--yes")
    assert done.code == 0 and f"the notify command {warning}" in done.warnings
