"""A prompt that a person calls by name inside a coding tool."""

from crewline.model.base import Record
from crewline.model.role import Layer


class SlashCommand(Record):
    """A prompt that you call by name inside a coding tool, once `crewline sync` has written it there.

    Each is a Markdown file in `.ai/commands/`. Runs don't use them. `git/commit.md` is named `git-commit`,
    and `$ARGUMENTS` stands for what is typed after the name.

    ```markdown
    ---
    description: Explain a file to a newcomer
    argument-hint: [path]
    ---
    Explain $ARGUMENTS in ten lines.
    ```
    """

    name: str
    """Its path under `commands/`, without `.md` and with `-` for `/`."""
    description: str = ""
    argument_hint: str = ""
    body: str
    """`$ARGUMENTS` stands for what is typed after the name."""
    layer: Layer = Layer.PROJECT
    file: str = ""
