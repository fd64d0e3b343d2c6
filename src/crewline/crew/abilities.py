"""Reads which tools a role may use and which files it may write, from any coding tool's front matter.

The result uses Claude Code's names for tools.
"""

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
"""Claude Code's tools, each with the names that other coding tools have for it."""
_CLAUDE_NAMES = {fold(word): names for names, words in _ALIASES.items() for word in words.split()}
_TOOL_SETS = ("read", "search", "edit", "execute", "web", "agent", "vscode", "runcommands")
"""Copilot's groups of tools, as in `edit/createFile`. Any other prefix is an MCP server."""
_EVERYTHING = ("*", "**", "**/*")


@dataclass
class Abilities:
    tools: list[str] | None = None
    """None allows every tool."""
    writes: list[str] | None = None
    """Globs of the files that it may change. None allows all."""
    unknown: list[str] = field(default_factory=list)
    """Tool names that have no counterpart in Claude Code."""
    lost: list[str] = field(default_factory=list)
    """Restrictions that `tools` and `writes` can't express, worded for `import`'s report."""

    def deny(self, *names: str) -> None:
        tools = ALL if self.tools is None else self.tools
        self.tools = [tool for tool in tools if tool.partition("(")[0] not in names]

    def infer_read_only(self) -> None:
        """Makes the role read-only if it has neither an editing tool nor a shell."""
        if not any(tool.partition("(")[0] in (*EDITING, "Bash") for tool in self.tools or []):
            self.writes = []


def read_abilities(head: Node) -> Abilities:
    """Reads `tools`, OpenCode's permissions, `disallowedTools` and each tool's read-only switch."""
    found = Abilities()
    tools = head.get("tools")
    if tools and isinstance(tools.value, dict):
        _apply_permissions(found, {name: {"*": text_of(tools, name)} for name in tools.entries})
    elif tools and not tools.null:
        _apply_tool_list(found, words_of(tools))
    for key in ("permission", "permissions"):
        if node := head.get(key):
            _apply_permissions(found, _permissions(node))
            if found.tools is not None:
                found.infer_read_only()
    for word in words_of(head.get("disallowedTools")):
        if names := [name for name in _CLAUDE_NAMES.get(fold(word), (word,)) if name in (found.tools or ALL)]:
            found.deny(*names)
        elif "(" in word or word.startswith("mcp__"):
            found.lost.append(f"the ban on {word}")
    is_read_only = text_of(head, "sandbox_mode") == "read-only" or text_of(head, "permissionMode") == "plan"
    if is_read_only or is_true(head, "readonly"):
        found.writes = []
    return found


def _apply_tool_list(found: Abilities, words: list[str]) -> None:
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
    """Claude Code's names for one tool. Empty if it has none."""
    if (re.match(r"[A-Z][A-Za-z]*(\(|$)|mcp__", word) and not word.isupper()) or word in ("LS", "LSP"):
        return (word,)
    if limited := re.fullmatch(r"(?:bash|shell|run_shell_command)\((.+)\)", word):
        return (f"Bash({limited[1].rstrip(':* ')}:*)",)
    group, slash, tool = word.partition("/")
    if not slash and (mcp_tool := re.fullmatch(r"mcp_([^_]+)_(.+)", word)):
        group, tool = mcp_tool.groups()
    elif not slash:
        return _CLAUDE_NAMES.get(fold(word), ())
    elif group.lower() in _TOOL_SETS:
        # Naming one tool of a group grants the whole group only if the group just reads.
        whole = tool == "*" or group in ("read", "search")
        return _CLAUDE_NAMES.get(fold(tool)) or (_CLAUDE_NAMES.get(fold(group), ()) if whole else ())
    if not re.fullmatch(r"[\w-]+", group):  # an editor's extension
        return ()
    return (f"mcp__{group}" if tool == "*" else f"mcp__{group}__{tool}",)


def _permissions(node: Node) -> dict[str, dict[str, str]]:
    """OpenCode's permissions, in its old or new format, as {tool: {pattern: effect}}."""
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


def _apply_permissions(found: Abilities, rules: dict[str, dict[str, str]]) -> None:
    """Applies OpenCode's permissions. A tool that is not listed stays allowed, unless `*` denies it."""

    def denies(effect: str) -> bool:
        return effect.lower() in ("deny", "false", "no", "off")

    denies_unlisted = denies(rules.get("*", {}).get("*", ""))
    if denies_unlisted:
        found.deny(*set(ALL) - {tool for name in rules for tool in _CLAUDE_NAMES.get(fold(name), ())})
    for name, patterns in rules.items():
        tools = EDITING if name == "edit" else _CLAUDE_NAMES.get(fold(name), ())
        defaults = [effect for pattern, effect in patterns.items() if pattern in _EVERYTHING]
        is_denied = denies(defaults[-1]) if defaults else denies_unlisted
        denied_by_pattern = {
            pattern: denies(effect) for pattern, effect in patterns.items() if pattern not in _EVERYTHING
        }
        allowed = [pattern for pattern, denied in denied_by_pattern.items() if not denied]
        banned = [pattern for pattern, denied in denied_by_pattern.items() if denied]
        if "ask" in patterns.values():
            found.lost.append(f"asking before {name}")
        if name in (
            "list",
            "patch",
            "multiedit",
            "*",
        ):  # the first three follow the permission for reading or editing
            continue
        if is_denied and not allowed:
            if tools:
                found.deny(*tools)
        elif name == "edit" and (is_denied or banned):
            found.writes = [*(allowed if is_denied else ["**"]), *(f"!{glob}" for glob in banned)]
        elif tools == ("Bash",) and is_denied:
            if found.tools is None or "Bash" in found.tools:
                found.deny("Bash")
                found.tools = [*(found.tools or []), *(f"Bash({each.rstrip('* ')}:*)" for each in allowed)]
        elif is_denied or banned:
            found.lost.append(f"the limits on {name} ({', '.join(allowed if is_denied else banned)})")
