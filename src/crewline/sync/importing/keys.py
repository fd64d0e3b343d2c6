"""A mapping that tracks which keys have been read, so that the others can be reported as lost."""

from crewline.crew.pages import text_of, words_of
from crewline.model.syntax.yamltext import Node


class Keys:
    """Reading a key "takes" it, so read a key only if its meaning is imported.

    A key whose value has another shape than was asked for is not taken.
    """

    def __init__(self, node: Node, prefix: str = "") -> None:
        self.node = node
        self._prefix = prefix
        self._left = dict(node.entries)
        self._inner: list[Keys] = []

    def take(self, *keys: str) -> None:
        for node in map(self.node.get, keys):
            self._left = {key: each for key, each in self._left.items() if each is not node}

    def text(self, *keys: str) -> str:
        """The text of the first of these keys that has any."""
        key = next((key for key in keys if text_of(self.node, key)), None)
        if key is None:
            return ""
        self.take(key)
        return text_of(self.node, key)

    def take_if(self, key: str, *values: str) -> bool:
        """Whether the key has one of these values, in any letter case. If so, it is taken."""
        found = text_of(self.node, key).lower() in (value.lower() for value in values)
        if found and text_of(self.node, key):
            self.take(key)
        return found

    def flag(self, key: str) -> bool | None:
        if self.take_if(key, "true", "yes", "on"):
            return True
        return False if self.take_if(key, "false", "no", "off") else None

    def texts(self, key: str) -> list[str]:
        """A list of strings, or a single string as a list."""
        node = self.node.get(key)
        items = node.items or [node] if node else []
        texts = [each.value for each in items if isinstance(each.value, str) and not each.null]
        if len(texts) == len(items):
            self.take(key)
        return texts

    def words(self, key: str) -> list[str]:
        """Like `texts`, but split at commas."""
        self.texts(key)
        return words_of(self.node.get(key))

    def items(self, key: str) -> list[Node]:
        """The items of a list. The caller must import or report each."""
        node = self.node.get(key)
        if node and node.items:
            self.take(key)
        return node.items if node else []

    def table(self, key: str) -> dict[str, Node]:
        """The entries of a mapping. The caller must import or report each."""
        node = self.node.get(key)
        if node and node.entries:
            self.take(key)
        return node.entries if node else {}

    def inside(self, key: str) -> "Keys":
        """A nested mapping. Its keys that are not taken are included in this mapping's `left`."""
        inner = Keys(Node(self.table(key), self.node.file, self.node.line), f"{self._prefix}{key}.")
        self._inner.append(inner)
        return inner

    def left(self) -> list[str]:
        """The keys that were not taken. Their values are not shown, since one may be a secret."""
        own = [f"`{self._prefix}{key}`" for key, node in self._left.items() if node.value and not node.null]
        return own + [key for inner in self._inner for key in inner.left()]
