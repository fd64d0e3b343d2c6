"""What `show` prints about one agent call or gate run."""

import io
import json
from collections.abc import Iterator
from typing import Any

from crewline.journal.parts.jobs import JobView
from crewline.journal.state import RunView
from crewline.model.jobs import AgentOutcome, GateOutcome
from crewline.model.text import plain
from crewline.reports.wording import duration, money


def job_row(job: JobView) -> list[str]:
    usage = job.finished and job.finished.usage
    tokens = f"{usage.input_tokens} in, {usage.output_tokens} out" if usage and usage.input_tokens else ""
    note = job.finished.note if job.finished else "interrupted" if job.ended else "running"
    spent = duration(job.ended - job.started) if job.ended else ""
    return [job.key, spent, tokens, money(usage.cost_usd if usage else None), note or ""]


def section(title: str, value: object) -> str:
    return plain(f"==== {title}\n{json.dumps(value, indent=2, ensure_ascii=False)}") + "\n"


def job_details(view: RunView, job: JobView, lineage: dict[str, Any]) -> Iterator[str]:
    """The job's versions, input, prompt and output, in pieces: a transcript can be larger than memory."""
    journal = view.journal
    yield section(f"{job.key} of run {lineage['run']}: versions", lineage["versions"])
    yield section("input", lineage["input"])
    if job.prompt:
        yield f"==== prompt\n{plain(journal.get(job.prompt))}\n==== transcript\n"
        if transcript := journal.open_transcript(lineage["run"], job.key):
            with io.TextIOWrapper(transcript, encoding="utf-8", errors="replace") as lines:
                yield from lines
    if job.finished and job.prompt:
        outcome = AgentOutcome.model_validate(job.finished.value)
        shown = outcome.model_dump(mode="json", exclude={"kind", "text"}, exclude_none=True)
        yield f"\n==== result\n{plain(json.dumps(shown, indent=2, ensure_ascii=False))}\n"
    elif job.finished:
        for ran in GateOutcome.model_validate(job.finished.value).runs:
            yield f"==== {ran.name} {ran.verdict}\n{journal.get(ran.log)}\n"
