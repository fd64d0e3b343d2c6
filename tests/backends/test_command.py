import os
import subprocess
import sys

import pytest

from crewline.backends.table import BACKENDS
from crewline.model.calls import FailureKind
from crewline.model.errors import BadInput
from crewline.model.settings import BackendSettings

BACKEND = BACKENDS["command"]
ENV = {"PATH": os.defpath}
NOTICE = "echo 'Usage limit reached. Try again in 2 hours.'"


@pytest.fixture
def call(tmp_path, make_job):
    def run(command):
        job = make_job("command", command)
        launch = BACKEND.launch(job, '{"prompt": 1}', tmp_path, tmp_path, ENV)
        shell = isinstance(launch.command, str)
        ended = subprocess.run(
            launch.command, shell=shell, env=launch.env, input=launch.stdin, capture_output=True, text=True
        )
        stream = BACKEND.stream(job, tmp_path)
        for line in ended.stdout.splitlines():
            stream.feed(line)
        return stream.reply(ended.returncode, ended.stderr)

    return run


def writes(text):
    return f"echo '{text}' > \"$CREWLINE_RESULT\""


def test_the_prompt_goes_in_and_the_result_comes_out(call):
    reply = call(["sh", "-c", f'cat > "$CREWLINE_RESULT"; {NOTICE}'])
    assert (reply.result, reply.failure) == ({"prompt": 1}, None)


def test_an_earlier_result_is_not_taken_again(call):
    assert call(writes("{}")).result == {}
    assert call("true").failure.kind is FailureKind.INVALID_RESULT


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (writes("{}") + "; exit 3", FailureKind.CRASH),
        ("kill -9 $$", FailureKind.CRASH),
        ("no-such-agent", FailureKind.CONFIGURATION),
        (writes("rubbish"), FailureKind.INVALID_RESULT),
        (writes("[]"), FailureKind.INVALID_RESULT),
        ('mkfifo "$CREWLINE_RESULT"', FailureKind.INVALID_RESULT),
        (writes("{}") + '; yes "" | head -c 9000000 >> "$CREWLINE_RESULT"', FailureKind.INVALID_RESULT),
        (NOTICE, FailureKind.USAGE_LIMIT),
        (f"{NOTICE} >&2; exit 1", FailureKind.USAGE_LIMIT),
        (f"echo Testing the limiter; {NOTICE}; exit 1", FailureKind.CRASH),
    ],
)
def test_a_failure_is_classified(call, command, expected):
    reply = call(command)
    assert (reply.result, reply.failure.kind) == (None, expected)


@pytest.mark.parametrize(
    ("written", "cost"),
    [("0.25", 0.25), ("0", 0), ("-1", None), ("NaN", None), ("1e999", None), ("true", None)],
)
def test_only_a_sane_cost_counts_and_a_crash_costs_too(call, written, cost):
    assert call(writes(f'{{"cost_usd": {written}}}') + "; exit 1").usage.cost_usd == cost


@pytest.mark.parametrize("run", [None, [], ["no-such-agent"], "no-such-agent --fast", ["/no/such/agent"]])
def test_a_missing_program_is_bad_input(run):
    with pytest.raises(BadInput, match="`run`"):
        BACKEND.check(BackendSettings(kind="command", run=run), ENV)


@pytest.mark.parametrize(
    "run", [[sys.executable], ["./agent.sh"], "sh agent.sh", "cd x && agent", "A=1 agent"]
)
def test_a_program_that_may_exist_is_accepted(run):
    assert BACKEND.check(BackendSettings(kind="command", run=run), ENV) == []
