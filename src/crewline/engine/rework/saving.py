"""Writes a document into the work. crewline does this itself, not an agent."""

from pathlib import PurePosixPath

from crewline.engine.context import Commit, Cursor, Result, Work
from crewline.engine.signals import Failed
from crewline.git import commits
from crewline.model.filetext import with_lf
from crewline.model.text import headline
from crewline.process.threads import blocking

_BOM = b"\xef\xbb\xbf"


async def save_result(at: Cursor, work: Work, path_template: str, result: Result) -> None:
    """Save the result's text in the work, if the step names a path. It lands once the checks pass."""
    if path := at.render(path_template).strip():
        result.fields["path"] = await save_file(at, work, path, result.text or "")
    if at.task is None and result.text is not None:
        title = headline(result.text).lstrip("# ")
        work.summary = f"Write {path}" if path else f"Record what goes with: {title}"


async def save_file(at: Cursor, work: Work, typed_path: str, text: str) -> str:
    """Write the text to a file in the work. Returns the path as git spells it."""
    place = PurePosixPath(typed_path.strip())
    if place.is_absolute() or not place.name or {"..", ".git"} & {part.lower() for part in place.parts}:
        why = "which is not a file inside the repository"
        raise Failed(f'the step "{at.step}" can\'t save to "{typed_path}", {why}.')
    key, path = at.key("save"), str(place)
    saved = await at.run.ledger.checkpoint(key, Commit, lambda: blocking(_write, at, work.commit, path, text))
    work.move(at, saved.commit)
    work.files.saved.add(path)
    work.files.permitted.add(path)
    return path


def _write(at: Cursor, parent: str, path: str, text: str) -> Commit:
    """Commit the text on top of `parent`. An existing file keeps its line endings and byte order mark."""
    repo = at.run.repo
    old = repo.read(parent, path) or b""
    content = (with_lf(text).rstrip("\n") + "\n").encode(errors="replace")
    if b"\r\n" in old:
        content = content.replace(b"\n", b"\r\n")
    content = _BOM + content if old.startswith(_BOM) else content
    if content == old:
        return Commit(commit=parent)
    tree = commits.edited(repo, parent, {path: ("100644", commits.blob(repo, content))})
    return Commit(commit=at.run.commit_work(at.task_id, tree, parent))
