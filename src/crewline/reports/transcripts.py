"""One page of a transcript or a gate's log. A transcript can be larger than memory."""

import io
from dataclasses import dataclass
from typing import BinaryIO

from crewline.journal.parts.jobs import JobView
from crewline.journal.state import RunView
from crewline.model.jobs import GateOutcome

_PAGE_BYTES = 50_000


@dataclass(frozen=True)
class TranscriptPage:
    """A piece of a transcript. `start`, `end` and the whole transcript's `size` are in bytes."""

    text: str
    start: int
    end: int
    size: int

    @property
    def earlier(self) -> int:
        """Where the page before this one starts."""
        return max(self.start - _PAGE_BYTES, 0)


def transcript_page(view: RunView, job: JobView, start: int | None) -> TranscriptPage:
    """The page that begins at byte `start`. With no `start`, the last page."""
    with _opened(view, job) as stream:
        size = stream.seek(0, io.SEEK_END)
        start = stream.seek(min(max(size - _PAGE_BYTES if start is None else start, 0), size))
        data = stream.read(_PAGE_BYTES)
    return TranscriptPage(data.decode(errors="replace"), start, start + len(data), size)


def _opened(view: RunView, job: JobView) -> BinaryIO:
    if transcript := view.journal.open_transcript(view.id, job.key):
        return transcript
    runs = GateOutcome.model_validate(job.finished.value).runs if job.finished and not job.prompt else []
    return io.BytesIO(
        "".join(f"{ran.name} {ran.verdict}\n{view.journal.get(ran.log)}\n" for ran in runs).encode()
    )
