"""The folders that a crew is read from, and the files in each."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_config_path

from crewline import builtin
from crewline.git.sparse import left_out
from crewline.model.errors import BadInput
from crewline.model.filetext import MAX_BYTES, decode
from crewline.model.role import Layer

YAML = (".yaml", ".yml")


@dataclass(frozen=True)
class Source:
    """One file of a layer."""

    path: Path
    shown: str
    """Its path as messages show it."""
    layer: Layer

    def text(self) -> str:
        return read_text(self.path, self.shown)


@dataclass(frozen=True)
class Folder:
    """One layer's folder: the built-in one, the user's, the project's `.ai/` or a package's."""

    path: Path
    shown: Path
    layer: Layer
    left_out: Path | None = None
    """In a sparse checkout, a copy of the folder's committed files that are not checked out."""
    package: str = ""
    """For a package's own `.ai/`, the package's folder."""

    def files(self, pattern: str, suffixes: tuple[str, ...]) -> Iterator[Source]:
        """The matching files in order, except hidden ones and READMEs."""
        tops = filter(None, (self.left_out, self.path))
        found = {path.relative_to(top): path for top in tops for path in top.glob(pattern)}
        for inner, path in sorted(found.items()):
            skipped = any(part.startswith(".") for part in inner.parts) or path.stem.lower() == "readme"
            if not skipped and path.suffix.lower() in suffixes and not path.is_dir():
                yield Source(path, (self.shown / inner).as_posix(), self.layer)

    def by_stem(self, pattern: str, suffixes: tuple[str, ...]) -> dict[str, Source]:
        return _by_name((source.path.stem, source) for source in self.files(pattern, suffixes))

    def by_path(self, folder: str, suffixes: tuple[str, ...], separator: str = "/") -> dict[str, Source]:
        """The files at any depth, named by their path, so that `api/style.md` and `web/style.md` differ."""
        return _by_name(
            (
                separator.join(Path(source.shown).relative_to(self.shown / folder).with_suffix("").parts),
                source,
            )
            for source in self.files(f"{folder}/**/*", suffixes)
        )

    def settings(self) -> Source | None:
        return self.by_stem("crewline.*", YAML).get("crewline")

    def roles(self) -> list[Source]:
        """The role files. They are a list, since a role's name may be in its front matter."""
        return list(self.files("agents/**/*", (".md",)))

    def workflows(self) -> dict[str, Source]:
        return self.by_stem("workflows/*", YAML)

    def contracts(self) -> dict[str, Source]:
        return self.by_stem("contracts/*", (".json",))

    def rules(self) -> dict[str, Source]:
        return self.by_path("rules", (".md", ".mdc"))

    def templates(self) -> dict[str, Source]:
        return self.by_path("templates", (".md",))

    def commands(self) -> dict[str, Source]:
        return self.by_path("commands", (".md",), "-")


def folders(root: Path | None, package: str = "") -> list[Folder]:
    """The layers' folders, lowest first. A later one overrides an earlier one."""
    shipped, user = Path(builtin.__file__).parent, user_config_path("crewline")
    found = [Folder(shipped, shipped, Layer.BUILTIN), Folder(user, user, Layer.USER)]
    if root is not None:
        found.append(Folder(root / ".ai", Path(".ai"), Layer.PROJECT, left_out(root, ".ai")))
    if root is not None and package:
        own = f"{package}/.ai"
        found.append(Folder(root / own, Path(own), Layer.PROJECT, left_out(root, own), package))
    return found


def layered(layers: Iterable[Folder], files: Callable[[Folder], dict[str, Source]]) -> dict[str, Source]:
    """The files by name. Of several with one name, that of the highest layer is kept."""
    return {name: source for folder in layers for name, source in files(folder).items()}


def read_text(path: Path, shown: str) -> str:
    try:
        if not path.is_file():  # opening a pipe would wait for ever
            raise BadInput("not a regular file, or a broken link.", shown)
        with path.open("rb") as stream:
            return decode(stream.read(MAX_BYTES + 1), shown)
    except OSError as error:
        raise BadInput(f"can't be read: {error.strerror}.", shown) from None


def _by_name(sources: Iterable[tuple[str, Source]]) -> dict[str, Source]:
    found: dict[str, Source] = {}
    for name, source in sources:
        if (first := found.setdefault(name, source)) is not source:
            raise BadInput(f"{first.shown} has the same name. Keep one of them.", source.shown)
    return found
