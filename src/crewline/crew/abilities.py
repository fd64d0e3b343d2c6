"""What a role may do, from any tool's way of saying it, in Claude Code's names."""

import re
from dataclasses import dataclass, field

from crewline.crew.pages import is_true, text_of, words_of
from crewline.model.syntax.yamltext import Node, fold

EDITING = ("Edit", "Write", "NotebookEdit")
ALL = ("Read", "Glob", "Grep", *EDITING, "Bash", "WebFetch", "WebSearch", "Agent", "TodoWrite")
_ALIASES = {
    ("Read",): "read read_file read_many_files view",
    ("Glob",): "glob list list_directory listDirectory fileSearch findTestFiles",
    ("Grep",): "grep grep_search search_file_content textSearch usages",
    ("Glob", "Grep"): "search",
    ("Read", "Glob", "Grep"): "codebase",
    ("Edit", "Write"): "edit editFiles",
    ("Edit",): "replace patch apply_patch multiedit",
    ("Write",): "write write_file create createFile",
    ("Bash",): "bash shell execute run_shell_command runCommands runInTerminal runTasks runTask runTests",
    ("WebFetch", "WebSearch"): "web",
    ("WebFetch",): "webfetch fetch",
    ("WebSearch",): "websearch google_web_search",
    ("Agent",): "agent task subagent runSubagent custom-agent",
    ("TodoWrite",): "todo todos todowrite write_todos",
    ("AskUserQuestion",): "question ask_user askQuestions",
}
_NAMES = {fold(word): names for names, words in _ALIASES.items() for word in words.split()}
_TOOL_SETS = ("read", "search", "edit", "execute", "web", "agent", "vscode", "runcommands")
_EVERYTHING = ("*", "**", "**/*")


@dataclass
class Abilities:
    tools: list[str] | None = None
    writes: list[str] | None = None
    unknown: list[str] = field(default_factory=list)
    """Names that no tool of Claude Code's stands for."""
    lost: list[str] = field(default_factory=list)

    def deny(self, *names: str) -> None:
        tools = ALL if self.tools is None else self.tools
        self.tools = [tool for tool in tools if tool.partition("(")[0] not in names]

    def settle(self) -> None:
        """A role with a shell is not read-only, even with no tool to edit."""
        if not any(tool.partition("(")[0] in (*EDITING, "Bash") for tool in self.tools or []):
            self.writes = []


def read_abilities(head: Node) -> Abilities:
    found = Abilities()
    tools = head.get("tools")
    if tools and isinstance(tools.value, dict):
        _permit(found, {name: {"*": text_of(tools, name)} for name in tools.entries})
    elif tools and not tools.null:
        _list(found, words_of(tools))
    for key in ("permission", "permissions"):
        if node := head.get(key):
            _permit(found, _rules(node))
            if found.tools is not None:
                found.settle()
    for word in words_of(head.get("disallowedTools")):
        if names := [name for name in _NAMES.get(fold(word), (word,)) if name in (found.tools or ALL)]:
            found.deny(*names)
        elif "(" in word or word.startswith("mcp__"):
            found.lost.append(f"the ban on {word}")
    modes = (text_of(head, "sandbox_mode"), text_of(head, "permissionMode"))
    if is_true(head, "readonly") or modes[0] == "read-only" or modes[1] == "plan":
        found.writes = []
    return found


def _list(found: Abilities, words: list[str]) -> None:
    if {"*", "all", "all tools", "inherit"} & {word.lower() for word in words}:
        return
    tools: list[str] = []
    for word in re.findall(r"(?:\([^()]*\)|[^\s;])+", " ".join(words)):
        names = _translated(word)
        tools += names
        if not names:
            found.unknown.append(word)
    found.tools = list(dict.fromkeys(tools))


def _translated(word: str) -> tuple[str, ...]:
    if (re.match(r"[A-Z][A-Za-z]*(\(|$)|mcp__", word) and not word.isupper()) or word in ("LS", "LSP"):
        return (word,)
    if limited := re.fullmatch(r"(?:bash|shell|run_shell_command)\((.+)\)", word):
        return (f"Bash({limited[1].rstrip(':* ')}:*)",)
    group, slash, tool = word.partition("/")
    if not slash and (served := re.fullmatch(r"mcp_([^_]+)_(.+)", word)):
        group, tool = served.groups()
    elif not slash:
        return _NAMES.get(fold(word), ())
    elif group.lower() in _TOOL_SETS:
        # One tool of a set must not grant all of it, unless all of it only reads.
        whole = tool == "*" or group in ("read", "search")
        return _NAMES.get(fold(tool)) or (_NAMES.get(fold(group), ()) if whole else ())
    if not re.fullmatch(r"[\w-]+", group):  # an editor's extension
        return ()
    return (f"mcp__{group}" if tool == "*" else f"mcp__{group}__{tool}",)


def _rules(node: Node) -> dict[str, dict[str, str]]:
    """OpenCode's permissions, of either version: by tool, then by pattern."""
    if isinstance(node.value, str):
        return {"*": {"*": node.value}}
    rules = {
        name: {pattern: str(each.value) for pattern, each in rule.entries.items()} or {"*": str(rule.value)}
        for name, rule in node.entries.items()
    }
    for rule in node.items:
        patterns = rules.setdefault(text_of(rule, "action"), {})
        patterns[text_of(rule, "resource") or "*"] = text_of(rule, "effect")
    return rules


def _permit(found: Abilities, rules: dict[str, dict[str, str]]) -> None:
    """A tool that is not listed stays allowed, unless `*` says otherwise."""

    def denies(effect: str) -> bool:
        return effect.lower() in ("deny", "false", "no", "off")

    closed = denies(rules.get("*", {}).get("*", ""))
    if closed:
        found.deny(*set(ALL) - {tool for name in rules for tool in _NAMES.get(fold(name), ())})
    for name, patterns in rules.items():
        tools = EDITING if name == "edit" else _NAMES.get(fold(name), ())
        usual = [effect for pattern, effect in patterns.items() if pattern in _EVERYTHING]
        is_shut = denies(usual[-1]) if usual else closed
        some = {pattern: denies(effect) for pattern, effect in patterns.items() if pattern not in _EVERYTHING}
        allowed = [pattern for pattern, denied in some.items() if not denied]
        banned = [pattern for pattern, denied in some.items() if denied]
        if "ask" in patterns.values():
            found.lost.append(f"asking before {name}")
        if name in ("list", "patch", "multiedit", "*"):  # each is a part of another
            continue
        if is_shut and not allowed:
            if tools:
                found.deny(*tools)
        elif name == "edit" and (is_shut or banned):
            found.writes = [*(allowed if is_shut else ["**"]), *(f"!{glob}" for glob in banned)]
        elif tools == ("Bash",) and is_shut:
            if found.tools is None or "Bash" in found.tools:
                found.deny("Bash")
                found.tools = [*(found.tools or []), *(f"Bash({each.rstrip('* ')}:*)" for each in allowed)]
        elif is_shut or banned:
            found.lost.append(f"the limits on {name} ({', '.join(allowed if is_shut else banned)})")
