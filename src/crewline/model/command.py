"""A prompt that a person calls by name inside a coding tool."""

from crewline.model.base import Record
from crewline.model.role import Layer


class SlashCommand(Record):
    name: str
    """Its path under `commands/`, without `.md` and with `-` for `/`."""
    description: str = ""
    argument_hint: str = ""
    body: str
    """`$ARGUMENTS` stands for what is typed after the name."""
    layer: Layer = Layer.PROJECT
    file: str = ""
