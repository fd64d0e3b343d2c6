"""The diffs that a reviewer is shown."""

from crewline.engine.context import Cursor, Run, Work
from crewline.git import commits


def diff_since_last_review(at: Cursor, work: Work, reviewer: str) -> str | None:
    """What has changed since this reviewer last saw the work. None if it should see the whole change."""
    repo, seen = at.run.repo, work.reviewed.get(reviewer)
    if not (seen and at.run.settings.has_auto_review) or seen.feedback_count != at.feedback_count:
        return None
    before, conflicts = seen.commit, list[str]()
    if seen.base != work.base:  # leave out what other tasks have landed meanwhile
        before, conflicts = commits.merge_changes(repo, seen.base, work.base, seen.commit)
    return None if conflicts else repo.diff(before, work.commit, without=sorted(work.files.saved))


def diff_to_review(run: Run, work: Work, since: str | None) -> str:
    """The whole change. Documents that crewline saved are left out, since a reviewer gets them as text."""
    repo, base = run.repo, work.base
    if since is not None:
        start = repo.resolve(since) if since else repo.usual_base(run.state.started.base)
        base = repo.git.text("merge-base", start, work.commit)
    return repo.diff(base, work.commit, without=sorted(work.files.saved))
