"""Notes what the gates did not test: skipped tests, and changed lines that no test ran.

Neither blocks any work. A required share of covered lines would demote too many honest changes.
"""

from collections import defaultdict

from crewline.model.coverage import Coverage
from crewline.model.inventory import pooled
from crewline.model.proof import Objection
from crewline.model.text import some
from crewline.process.threads import blocking
from crewline.proof.code.languages import language_of
from crewline.proof.subject import Subject


async def note_what_is_untested(subject: Subject) -> list[Objection]:
    runs = subject.outcome.runs if subject.outcome else []
    subject.skipped = pooled(map(subject.runner.inventory, runs)).about_skipped()
    if blobs := [run.coverage for run in runs if run.coverage]:
        await blocking(_note_lines, subject, blobs)
    return []


def _note_lines(subject: Subject, blobs: list[str]) -> None:
    measured = defaultdict[str, list[set[int]]](list)
    for blob in blobs:
        for path, lines in Coverage.model_validate_json(subject.runner.text(blob)).missed.items():
            measured[path].append(set(lines))
    languages = set(map(language_of, measured))
    places, unmeasured, is_measured = [], [], False
    for code in subject.product.files:
        path = code.source.path
        if reports := _reports_of(subject, path, measured):
            is_measured = is_measured or bool(code.lines)
            # A line has run if any gate ran it.
            places += [f"{path}:{each}" for each in _ranges(code.lines.intersection(*reports))]
        elif code.functions and code.source.language in languages:
            unmeasured.append(path)
    if places:
        subject.untested.append(f"No test ran these changed lines: {some(places, 30)}.")
    if unmeasured:
        subject.untested.append(
            f"Perhaps no test loads these files, since the coverage report lacks them: {some(unmeasured)}."
        )
    if is_measured and not (places or unmeasured):
        subject.facts.append("The tests ran every changed line that the coverage report counts.")


def _reports_of(subject: Subject, path: str, measured: dict[str, list[set[int]]]) -> list[set[int]]:
    """The missed lines of one file, from each gate that measured it.

    A gate that starts in a folder names files from there. So a shorter path counts, if no other file has it.
    """
    for name in (path.split("/", cut)[-1] for cut in range(path.count("/") + 1)):
        if name in measured and (name == path or not subject.trees.new_text(name)):
            return measured[name]
    return []


def _ranges(lines: set[int]) -> list[str]:
    """Line numbers as ranges, such as "3" and "7-9"."""
    firsts = sorted(line for line in lines if line - 1 not in lines)
    lasts = sorted(line for line in lines if line + 1 not in lines)
    return [
        str(first) if first == last else f"{first}-{last}" for first, last in zip(firsts, lasts, strict=True)
    ]
