"""What a run has done to its branch."""

from typing import TypeVar

from crewline.model import events

_Landing = TypeVar("_Landing", events.TaskEnded, events.Committed)


class BranchHistory:
    base: str
    """The commit that the branch's own change starts from. An update replaces it."""
    last_commit: str
    """Where the run itself last left its branch."""

    def __init__(self) -> None:
        self.commits: list[events.Committed] = []
        self.updates: list[events.Updated] = []
        self.pulls: dict[str | None, str] = {}
        """The URLs of pull requests, by task. The run's own pull request is under None."""

    def _fold_branch(self, event: events.Event) -> None:
        match event:
            case events.RunStarted():
                self.base = self.last_commit = event.base
            case events.Committed():
                self.commits.append(self._with_current_commit(event))
                self.last_commit = self.current_id(event.commit)
            case events.TaskEnded() if event.commit:
                self.last_commit = self.current_id(event.commit)
            case events.Updated():
                self.updates.append(event)
                self.base, self.last_commit = event.base, event.commit
                self.commits = [self._with_current_commit(each) for each in self.commits]
            case events.Published() if event.what == "pull request":
                self.pulls[event.task] = event.url

    def current_id(self, commit: str) -> str:
        """The id that a commit of the branch has now, after all rebases."""
        for update in self.updates:
            commit = update.rewritten.get(commit, commit)
        return commit

    def _with_current_commit(self, event: _Landing) -> _Landing:
        if not (self.updates and event.commit):
            return event
        return event.model_copy(update={"commit": self.current_id(event.commit)})
