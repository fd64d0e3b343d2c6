"""Reads JSON whose shape may change between a CLI's releases."""

from pydantic import JsonValue

from crewline.backends.results import amount


class LooseJson:
    """A JSON value in which a missing or mistyped field reads as empty."""

    __slots__ = ("value",)

    def __init__(self, value: JsonValue) -> None:
        self.value = value

    def __getitem__(self, key: str) -> "LooseJson":
        return LooseJson(self.value.get(key) if isinstance(self.value, dict) else None)

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else ""

    @property
    def count(self) -> int:
        return int(amount(self.value) or 0)

    @property
    def items(self) -> list["LooseJson"]:
        return [LooseJson(item) for item in self.value] if isinstance(self.value, list) else []
