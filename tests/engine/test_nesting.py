"""Parallel branches, for-each, calls, conditions, inputs and expiry."""

import time

import pytest

pytestmark = pytest.mark.slow


def workflows(shop, **texts):
    shop.write({f".ai/workflows/{name}.yaml": text for name, text in texts.items()})


def test_the_constructs_together(shop):
    workflows(
        shop,
        shout="inputs: {times: {type: integer}}\n"
        "steps: [{id: say, run: [printf, '%s', '{{ input * inputs.times }}']}]",
        all="""
inputs: {words: {type: list}, loud: {type: boolean, default: false}}
steps:
  - id: both
    parallel:
      - id: words
        for_each: "{{ inputs.words }}"
        at_once: 2
        steps: [{id: one, workflow: shout, input: "{{ item }}", with: {times: "{{ index }}"}}]
      - {id: ask, approve: "Go?"}
  - {id: never, if: inputs.loud, run: "false"}
  - {id: file, write: out.txt, text: "{{ steps.words.results | map(attribute='one.output') | join('|') }}"}
""",
    )
    assert 'needs the input "words"' in shop.says("run", "all", code=2)
    assert "boolean" in shop.says("run", "all", "--set", "words=a", "--set", "loud=very", code=2)
    waiting = shop.run("all", "--set", "words=$(a),{{ 7 }}")
    shop.says("approve", waiting.run)
    assert shop.read(shop.resume().branch, "out.txt") == "$(a)|{{ 7 }}{{ 7 }}"


def test_two_lists_may_use_one_id(shop):
    build = "{id: build, tasks: [{id: a, body: '{{ item }}'}]}"
    workflows(shop, twice=f"steps: [{{id: each, for_each: [x, y], steps: [{build}]}}]")
    assert shop.run("twice").states == {"a": "done", "a-2": "done"}


def test_a_workflow_that_calls_itself_is_refused(shop):
    workflows(shop, a="steps:\n- {id: b, workflow: b}", b="steps:\n- {id: a, workflow: a}")
    assert "b.yaml:2: it calls itself: a -> b -> a" in shop.says("run", "a", code=2)


def test_an_approval_expires(shop):
    workflows(shop, ask="steps: [{id: ask, approve: 'Go?', expires_s: 0.2}]")
    run = shop.run("ask").run
    time.sleep(0.2)
    assert "expired" in shop.says("approve", run, code=2)
    assert "nobody decided in time" in shop.resume().reason


def test_work_that_is_mended_after_its_approval_asks_again(shop):
    code = "{id: code, agent: developer, until: [{approve: Good}]}"
    workflows(shop, w=f"steps: [{{id: build, tasks: [{{id: a}}], each: [{code}]}}]")
    shop.script("developer", a=[{"write": {"broken": ""}}, {"sh": "mv broken mended"}])
    shop.says("approve", shop.run("w").run)
    assert "changed since it was approved" in shop.resume().item["text"]
