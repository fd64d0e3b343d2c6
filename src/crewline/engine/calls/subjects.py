"""Asks an author to propose a commit subject in the repository's style."""

from dataclasses import dataclass
from functools import lru_cache

from crewline.engine.context import Brief, Cursor, Work
from crewline.engine.messages import subject_with
from crewline.git.repository import Repository
from crewline.model.syntax.templates import names
from crewline.model.text import headline
from crewline.model.titles import fitted

_COMMITS_READ = 60
_SUBJECTS_SHOWN = 12
_BLANK = "<subject>"


@dataclass(frozen=True)
class SubjectRequest:
    recent: tuple[str, ...]
    form: str | None
    """The whole subject with a blank for the proposal. None if the settings add nothing to the proposal."""
    so_far: str
    """The subject that an earlier call proposed."""


def subject_request(at: Cursor, work: Work, brief: Brief) -> SubjectRequest | None:
    """What the prompt needs to ask for a subject. None if this call should not propose one."""
    run = at.run
    if not brief.writes_code or brief.only_file or "subject" not in names(run.settings.git.subject):
        return None
    form = subject_with(at, work, _BLANK)
    recent = _recent_subjects(run.repo, run.state.started.base)
    return SubjectRequest(
        recent, form if _BLANK in form and form != _BLANK else None, fitted(work.proposed.subject)
    )


@lru_cache(maxsize=8)
def _recent_subjects(repo: Repository, base: str) -> tuple[str, ...]:
    """Recent commit subjects, newest first.

    Commits by bots or by crewline, and merges, are left out, since they don't show how the team writes.
    """
    options = ("-z", "--no-show-signature", "--no-merges", "--encoding=UTF-8", f"--max-count={_COMMITS_READ}")
    not_ours = ("--basic-regexp", "--invert-grep", "--grep=^Crewline-Run: ")
    found = repo.git.fields("log", *options, *not_ours, "--format=%an%n%s", base, "--")
    commits = (each.partition("\n") for each in found)
    subjects = (headline(subject) for author, _, subject in commits if not author.endswith("[bot]"))
    return tuple(dict.fromkeys(filter(None, subjects)))[:_SUBJECTS_SHOWN]
