"""Every look, as one rule of the proof."""

from collections.abc import Callable, Iterator

from crewline.model.proof import Objection
from crewline.process.threads import blocking
from crewline.proof.looks import assertion_helpers, imports, junk, silencing, unfinished
from crewline.proof.subject import Subject
from crewline.proof.trees import Trees

SOURCE = "a look at the diff"
# A look yields texts of two lines: what it found, and what to do about it.
LOOKS: tuple[Callable[[Trees], Iterator[str]], ...] = (
    junk.stray_files,
    silencing.suppressions,
    silencing.loosened_linters,
    silencing.swallowed_errors,
    imports.undeclared,
    assertion_helpers.weakened,
    unfinished.notes_to_do,
)


async def nothing_looks_amiss(subject: Subject) -> list[Objection]:
    texts = await blocking(lambda: [text for look in LOOKS for text in look(subject.trees)])
    subject.doubts += [Objection(source=SOURCE, text=text) for text in texts]
    subject.facts += await blocking(lambda: list(silencing.left_out_of_coverage(subject.trees)))
    return []
