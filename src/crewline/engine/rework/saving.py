"""Code, not an agent, writes a document into the work."""

from pathlib import PurePosixPath

from crewline.engine.context import Commit, Cursor, Result, Work
from crewline.engine.signals import Failed
from crewline.git import commits
from crewline.model.filetext import with_lf
from crewline.model.jobs import ref_folder
from crewline.model.text import headline
from crewline.process.threads import blocking

_BOM = b"\xef\xbb\xbf"


async def save_result(at: Cursor, work: Work, path_template: str, result: Result) -> None:
    """Put the result's text where gates see it, if the step names a path. It lands once the checks pass."""
    if path := at.render(path_template).strip():
        result.fields["path"] = await save_file(at, work, path, result.text or "")
    if at.task is None and result.text is not None:
        title = headline(result.text).lstrip("# ")
        work.summary = f"Write {path}" if path else f"Record what goes with: {title}"


async def save_file(at: Cursor, work: Work, typed_path: str, text: str) -> str:
    """Gives the path as git spells it."""
    place = PurePosixPath(typed_path.strip())
    if place.is_absolute() or not place.name or {"..", ".git"} & {part.lower() for part in place.parts}:
        why = "which is no file inside the repository"
        raise Failed(f'the step "{at.step}" can\'t save to "{typed_path}", {why}.')
    key, path = at.key("save"), str(place)
    saved = await at.run.ledger.checkpoint(key, Commit, lambda: blocking(_write, at, work.commit, path, text))
    work.move(at, saved.commit)
    work.files.saved.add(path)
    work.files.permitted.add(path)
    return path


def _write(at: Cursor, parent: str, path: str, text: str) -> Commit:
    """A file that exists keeps its line endings and its byte order mark."""
    repo = at.run.repo
    old = repo.read(parent, path) or b""
    content = (with_lf(text).rstrip("\n") + "\n").encode(errors="replace")
    if b"\r\n" in old:
        content = content.replace(b"\n", b"\r\n")
    content = _BOM + content if old.startswith(_BOM) else content
    if content == old:
        return Commit(commit=parent)
    tree = commits.edited(repo, parent, {path: ("100644", commits.blob(repo, content))})
    commit = commits.commit(repo, tree, parent, "Work in progress")
    repo.keep(ref_folder(at.run.id, at.task_id), commit)
    return Commit(commit=commit)
