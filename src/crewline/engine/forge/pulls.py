"""Opens a pull request, and updates its description. Each write happens once."""

from dataclasses import dataclass

from crewline.engine.context import Run
from crewline.engine.forge.writes import Written, comment_on_pull, mark_of, write_once
from crewline.forges import description, text
from crewline.forges.protocol import Forge
from crewline.model import keys
from crewline.model.events import Published


@dataclass(frozen=True)
class PullSpec:
    """The pull request that should exist."""

    forge: Forge
    branch: str
    base: str
    title: str
    own_text: str
    """crewline's own text."""
    agent_text: str
    """Text that agents helped to write, which is not trusted."""
    fork: str = ""
    is_draft: bool = False


async def open_pull(run: Run, key: str, task: str | None, wanted: PullSpec) -> Written:
    forge, mark, target = wanted.forge, mark_of(run, key), run.frozen.target

    def find() -> Written | None:
        for pull in forge.pulls(wanted.branch, wanted.fork):
            is_ours = pull.body.startswith(text.marker(mark))
            if is_ours or (pull.is_open and pull.base_branch == wanted.base):
                return Written(number=pull.number, url=pull.url, is_ours=is_ours)
        return None

    def create() -> Written:
        # Read the template from the base, which no agent can have changed.
        template = description.template_in(run.repo, run.state.base, forge.template_paths)
        title = text.title(wanted.title, target)
        body = description.written(mark, title, wanted.own_text, wanted.agent_text, template, target)
        pull = forge.create_pull(wanted.branch, wanted.base, title, body, wanted.fork, wanted.is_draft)
        return Written(number=pull.number, url=pull.url)

    pull = await write_once(run, key, find, lambda: find() or create())
    if not pull.is_ours:  # a person opened it first
        await _comment_instead(run, key, pull.number, wanted)
    announce(run, forge, pull, task)
    return pull


async def refresh_pull(run: Run, key: str, number: int, wanted: PullSpec) -> None:
    """Update the description. If that would erase a person's edits, post a comment instead."""
    forge, target = wanted.forge, run.frozen.target

    def edit() -> Written:
        pull = forge.pull(number)
        new = description.rewritten(pull, text.title(wanted.title, target), wanted.agent_text, target)
        if new and not description.is_same(new[1], pull.body):
            forge.edit_pull(number, *new)
        return Written(number=number, is_ours=bool(new))

    if not (await write_once(run, key, lambda: None, edit)).is_ours:
        await _comment_instead(run, key, number, wanted)


async def _comment_instead(run: Run, key: str, number: int, wanted: PullSpec) -> None:
    """Post the description as a comment, since the pull request's own description is a person's."""
    key = keys.under(key, "comment")
    await comment_on_pull(run, key, wanted.forge, number, wanted.own_text, wanted.agent_text)


def announce(run: Run, forge: Forge, pull: Written, task: str | None) -> None:
    """Record the pull request's address, for the commands and the board to show."""
    event = Published(what="pull request", number=pull.number, url=pull.url, task=task, sign=forge.pull_sign)
    run.ledger.record(event)
