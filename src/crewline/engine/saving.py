"""Code, not an agent, writes a document into the work."""

from pathlib import PurePosixPath

from crewline.engine.scope import Head, Scope
from crewline.engine.signals import Failed
from crewline.git import commits
from crewline.model.filetext import with_lf
from crewline.model.jobs import ref_folder
from crewline.process.threads import blocking

_BOM = b"\xef\xbb\xbf"


async def save(scope: Scope, path: str, text: str) -> str:
    """Gives the path as git spells it."""
    place = PurePosixPath(path.strip())
    if place.is_absolute() or not place.name or {"..", ".git"} & {part.lower() for part in place.parts}:
        raise Failed(
            f'the step "{scope.step}" can\'t save to "{path}", which is no file inside the repository.'
        )
    saved = await scope.run.ledger.step(
        scope.key("save"), Head, lambda: blocking(_write, scope, str(place), text)
    )
    scope.move(scope.base, saved.commit)
    scope.saved.add(str(place))
    scope.entrusted.add(str(place))
    return str(place)


def _write(scope: Scope, path: str, text: str) -> Head:
    repo = scope.run.repo
    old = repo.read(scope.commit, path) or b""
    content = (with_lf(text).rstrip("\n") + "\n").encode(errors="replace")
    if b"\r\n" in old:
        content = content.replace(b"\n", b"\r\n")
    content = _BOM + content if old.startswith(_BOM) else content
    if content == old:
        return Head(commit=scope.commit)
    tree = commits.edited(repo, scope.commit, {path: ("100644", commits.blob(repo, content))})
    commit = commits.commit(repo, tree, scope.commit, "Work in progress")
    repo.keep(ref_folder(scope.run.id, scope.task_id), commit)
    return Head(commit=commit)
