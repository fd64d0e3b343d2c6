"""What an author is shown, so that it can propose a commit's subject in the repository's style."""

from dataclasses import dataclass
from functools import lru_cache

from crewline.engine.context import Brief, Cursor, Work
from crewline.engine.messages import subject_with
from crewline.git.repository import Repository
from crewline.model.contracts import Contract
from crewline.model.syntax.templates import names
from crewline.model.text import headline
from crewline.model.titles import fitted

_READ, _SHOWN = 60, 12
_BLANK = "<subject>"


@dataclass(frozen=True)
class SubjectRequest:
    recent: tuple[str, ...]
    form: str | None
    """The whole subject with a blank for the proposal, if the settings add anything to that."""
    so_far: str
    """An earlier call's proposal."""


def subject_request(at: Cursor, work: Work, brief: Brief) -> SubjectRequest | None:
    """None if no proposal is wanted of this call."""
    run = at.run
    is_author = brief.contract == Contract.WORK and brief.role.may_write(brief.contract)
    if not is_author or brief.only_file or "subject" not in names(run.settings.git.subject):
        return None
    form = subject_with(at, work, _BLANK)
    recent = _recent_subjects(run.repo, run.state.started.base)
    return SubjectRequest(
        recent, form if _BLANK in form and form != _BLANK else None, fitted(work.proposed.subject)
    )


@lru_cache(maxsize=8)
def _recent_subjects(repo: Repository, base: str) -> tuple[str, ...]:
    """Newest first. Merges, bots and our own commits don't show how people write, so they are left out."""
    options = ("-z", "--no-show-signature", "--no-merges", "--encoding=UTF-8", f"--max-count={_READ}")
    not_ours = ("--basic-regexp", "--invert-grep", "--grep=^Crewline-Run: ")
    found = repo.git.fields("log", *options, *not_ours, "--format=%an%n%s", base, "--")
    commits = (each.partition("\n") for each in found)
    subjects = (headline(subject) for author, _, subject in commits if not author.endswith("[bot]"))
    return tuple(dict.fromkeys(filter(None, subjects)))[:_SHOWN]
