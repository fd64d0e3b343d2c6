"""One page of a transcript or a gate's log. A transcript can be larger than memory."""

import io
from dataclasses import dataclass
from typing import BinaryIO

from crewline.journal.parts.jobs import JobView
from crewline.journal.state import RunView
from crewline.model.jobs import GateOutcome

PAGE = 50_000


@dataclass(frozen=True)
class Part:
    text: str
    start: int
    end: int
    size: int

    @property
    def earlier(self) -> int:
        return max(self.start - PAGE, 0)


def transcript_page(view: RunView, job: JobView, start: int | None) -> Part:
    """By default, its end."""
    with _opened(view, job) as stream:
        size = stream.seek(0, io.SEEK_END)
        start = stream.seek(min(max(size - PAGE if start is None else start, 0), size))
        data = stream.read(PAGE)
    return Part(data.decode(errors="replace"), start, start + len(data), size)


def _opened(view: RunView, job: JobView) -> BinaryIO:
    if transcript := view.journal.open_transcript(view.id, job.key):
        return transcript
    runs = GateOutcome.model_validate(job.finished.value).runs if job.finished and not job.prompt else []
    return io.BytesIO(
        "".join(f"{ran.name} {ran.verdict}\n{view.journal.get(ran.log)}\n" for ran in runs).encode()
    )
