"""The bytes of a file that a person wrote, as text."""

from crewline.model.errors import BadInput

MAX_BYTES = 1024 * 1024
"""A reader asks for one byte more than this, so that a huge file is refused without being read."""


def decode(data: bytes, file: str | None) -> str:
    """The text without its byte-order mark. Line endings are left as they are."""
    if len(data) > MAX_BYTES:
        raise BadInput("the file is larger than the limit of 1 MB. Shorten it or split it.", file)
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadInput("the file is not UTF-8 text. Save it as UTF-8.", file, line) from None
    if "\0" in text:  # UTF-16 with no mark is valid UTF-8
        raise BadInput("the file contains NUL bytes, so it is binary or UTF-16. Save it as UTF-8.", file)
    return text


def as_typed(text: str) -> str:
    """Text from an editor, without the byte order mark and the line endings that the editor chose."""
    return with_lf(text.removeprefix("\ufeff"))


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
