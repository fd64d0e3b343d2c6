"""What a person tells `prove` about a branch: its task, and the tests that show the task's criteria."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from crewline.model.errors import BadInput
from crewline.model.task import Task
from crewline.tasklists.read import read_one


@dataclass(frozen=True)
class Claims:
    task: Task | None
    tests: dict[str, list[str]]
    """The tests named for each criterion, by the criterion's number."""
    edits_tests: list[str]

    @classmethod
    def read(cls, file: Path | None, shows: list[str], edits_tests: list[str]) -> Self:
        task = read_one(file) if file else None
        if shows and not task:
            raise BadInput("--shows refers to a task's criteria by number, so it needs --task FILE too.")
        numbers = [str(number + 1) for number in range(len(task.all_criteria) if task else 0)]
        tests: dict[str, list[str]] = {}
        for each in shows:
            number, _, test = map(str.strip, each.partition("="))
            if number not in numbers or not test:
                has = f"criteria 1 to {len(numbers)}" if numbers else "no acceptance criteria"
                raise BadInput(f'--shows takes N=TEST, not "{each}". The task has {has}.', file)
            tests.setdefault(number, []).append(test)
        return cls(task, tests, [*edits_tests, *(task.edits_tests if task else [])])
