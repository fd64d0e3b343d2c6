"""The two base classes of models: data that crewline records, and data that people write."""

import hashlib
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict


class Record(BaseModel):
    """Made by a program. Unknown fields are ignored."""

    # Schemas are built on first use, so that a command pays only for the models that it reads.
    model_config = ConfigDict(frozen=True, defer_build=True)


class Form(Record):
    """Typed by a person. An unknown key is most likely a typo, so it is an error."""

    model_config = ConfigDict(extra="forbid", populate_by_name=True)


def _listed(value: object) -> object:
    if value is None:
        return []
    return [value] if isinstance(value, str) else value


Texts = Annotated[list[str], BeforeValidator(_listed)]
"""A list of text, which may be written as its only item or left empty."""

Command = str | list[str]
"""Text for the shell, never templated; or argv, with no shell."""


def digest(*parts: str, length: int = 16) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:length]
