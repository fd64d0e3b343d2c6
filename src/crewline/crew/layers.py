"""The three folders that a crew is read from, and the files in each."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_config_path

from crewline import builtin
from crewline.model.errors import BadInput
from crewline.model.filetext import MAX_BYTES, decode
from crewline.model.role import Layer

YAML = (".yaml", ".yml")


@dataclass(frozen=True)
class Source:
    path: Path
    shown: str
    """What messages call it."""
    layer: Layer

    def text(self) -> str:
        try:
            if not self.path.is_file():  # opening a pipe would wait for ever
                raise BadInput("not a regular file, or a broken link.", self.shown)
            with self.path.open("rb") as stream:
                return decode(stream.read(MAX_BYTES + 1), self.shown)
        except OSError as error:
            raise BadInput(f"can't be read: {error.strerror}.", self.shown) from None


@dataclass(frozen=True)
class Folder:
    path: Path
    shown: Path
    layer: Layer

    def files(self, pattern: str, suffixes: tuple[str, ...]) -> Iterator[Source]:
        for path in sorted(self.path.glob(pattern)):
            inner = path.relative_to(self.path)
            skipped = any(part.startswith(".") for part in inner.parts) or path.stem.lower() == "readme"
            if not skipped and path.suffix.lower() in suffixes and not path.is_dir():
                yield Source(path, (self.shown / inner).as_posix(), self.layer)

    def by_stem(self, pattern: str, suffixes: tuple[str, ...]) -> dict[str, Source]:
        found: dict[str, Source] = {}
        for source in self.files(pattern, suffixes):
            if (first := found.setdefault(source.path.stem, source)) is not source:
                raise BadInput(f"{first.shown} has the same name. Keep one of them.", source.shown)
        return found

    def by_path(self, folder: str, suffixes: tuple[str, ...], joint: str = "/") -> dict[str, Source]:
        """At any depth, so that `api/style.md` and `web/style.md` are two."""
        found: dict[str, Source] = {}
        for source in self.files(f"{folder}/**/*", suffixes):
            name = joint.join(source.path.relative_to(self.path / folder).with_suffix("").parts)
            if (first := found.setdefault(name, source)) is not source:
                raise BadInput(f"{first.shown} has the same name. Keep one of them.", source.shown)
        return found

    def settings(self) -> Source | None:
        return self.by_stem("crewline.*", YAML).get("crewline")


def folders(root: Path | None) -> list[Folder]:
    """Lowest first."""
    shipped, user = Path(builtin.__file__).parent, user_config_path("crewline")
    found = [Folder(shipped, shipped, Layer.BUILTIN), Folder(user, user, Layer.USER)]
    if root is not None:
        found.append(Folder(root / ".ai", Path(".ai"), Layer.PROJECT))
    return found
