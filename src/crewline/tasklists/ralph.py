"""Ralph's prd.json: user stories, run one at a time in order of priority. `passes` is the done mark."""

import math

from pydantic import Field

from crewline.model.base import Record, Texts
from crewline.model.task import Task
from crewline.tasklists.jsontext import Value, parse
from crewline.tasklists.ordering import in_sequence


class _Story(Record):
    id: str
    title: str = ""
    description: str = ""
    notes: Texts = []
    criteria: Texts = Field([], alias="acceptanceCriteria")
    depends_on: Texts = Field([], alias="dependsOn")
    priority: float = Field(math.inf, allow_inf_nan=False)
    passes: bool = False


def claims(text: str, file: str) -> bool:
    return '"userStories"' in text


def read(data: bytes, file: str) -> list[Task]:
    top = parse(data, file).entries()
    about = f"> {top['description'].value}" if "description" in top and top["description"].value else ""
    tasks = [
        Task(
            id=story.id,
            title=" ".join(story.title.split()) or story.id,
            body="\n\n".join(filter(None, [story.description, *story.notes, about])),
            criteria=story.criteria,
            depends_on=story.depends_on,
            done=story.passes,
            file=file,
            line=place.line,
        )
        for story, place in sorted(_stories(top), key=lambda pair: pair[0].priority)
    ]
    return in_sequence(tasks)


def mark_done(data: bytes, task: Task) -> bytes:
    for story, place in _stories(parse(data, None).entries()):
        if story.id == task.id and not story.passes:
            return place.with_entry(data, "passes", "true")
    return data


def _stories(top: dict[str, Value]) -> list[tuple[_Story, Value]]:
    places = top["userStories"].items() if "userStories" in top else []
    return [(place.read(_Story), place) for place in places]
