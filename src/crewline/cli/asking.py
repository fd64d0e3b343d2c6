"""Asks for decisions at a terminal prompt, once a run can only wait."""

import contextlib
import sys

from rich.console import Console
from rich.text import Text

from crewline.cli.deciding import edit, recorded
from crewline.cli.items import diff_of, print_item
from crewline.cli.output import print_diff
from crewline.journal.state import RunView
from crewline.model.decisions import Choice, Decision, Item, ItemKind
from crewline.model.errors import BadInput
from crewline.model.text import plain
from crewline.runs.decide import decide
from crewline.runs.project import Project


class Asker:
    """Prompts for each waiting item once. The caller handles Ctrl-C and Ctrl-D."""

    def __init__(self, out: Console, project: Project) -> None:
        self._out, self._project = out, project
        self._drafts: dict[str, str] = {}
        self.seen: set[str] = set()
        with contextlib.suppress(ImportError):
            import readline  # noqa: F401 (gives input() its line editing)

    def ask(self, view: RunView) -> bool:
        """Prompt for the items not yet shown. Return whether any was decided."""
        if any(item.fault or item.kind is ItemKind.BUDGET for item in view.waiting):
            return False
        items = [
            item for item in view.waiting if item.id not in self.seen and item.kind is not ItemKind.TAKEN
        ]
        for item in items:
            self.seen.add(item.id)
            self._settle(view, item)
        return any(item.id in view.decided for item in items)

    def _settle(self, view: RunView, item: Item) -> None:
        view.refresh()
        if item not in view.waiting:
            return
        _drop_typeahead()
        print_item(self._out, self._project, view, item)
        words = _words(item, has_diff=bool(diff_of(self._project, view, item, "--name-only")))
        while item in view.waiting:
            self._out.print(Text(f"\n{_hint(item, words)}", style="cyan"))
            line = plain(input("> ")).strip()
            word = words.get(line.lower())
            if word == "later":
                return
            try:
                if self._act(view, item, word, line):
                    self._out.print(Text(recorded(view, item), style="green"))
            except BadInput as error:
                self._out.print(Text(plain(str(error)), style="red"), soft_wrap=True)
            view.refresh()

    def _act(self, view: RunView, item: Item, word: str | None, line: str) -> bool:
        """Carry out what was typed. Return whether that recorded a decision."""
        decision = None
        match word:
            case "edit":
                edit(self._project, view, item, self._drafts)
                return True
            case "diff":
                print_diff(self._out, diff_of(self._project, view, item, "-p"))
            case "happened":
                decision = Decision(choice=Choice.ANSWER, text="It happened.")
            case "approve" | "waive":
                decision = Decision(choice=Choice.APPROVE)
            case "fail":
                decision = Decision(choice=Choice.REJECT)
            case "reject":
                if reason := plain(input("What should change? (Enter cancels) ")).strip():
                    decision = Decision(choice=Choice.REJECT, text=reason)
            case None if _takes_text(item) and (text := line or item.recommendation):
                decision = Decision(choice=Choice.ANSWER, text=text)
        if decision:
            decide(self._project, view, item.id, decision, waive=word == "waive")
        return decision is not None


def _takes_text(item: Item) -> bool:
    return item.kind in (ItemKind.QUESTION, ItemKind.STUCK)


def _words(item: Item, *, has_diff: bool) -> dict[str, str]:
    """Map what may be typed at the prompt to the action that it selects."""
    diff = ["diff"] if has_diff else []
    if _takes_text(item):  # with a slash, since "later" can be an answer
        return {f"/{word}": word for word in (*diff, "later")}
    if item.kind is ItemKind.WAIVER:
        first = ["waive"]
    else:
        first = ["approve", *(["edit"] if item.editable is not None else [])]
    refusal = "fail" if item.no_author else "reject"
    words = [*first, *(["happened"] if item.in_doubt else []), refusal, *diff, "later"]
    return {word: word for word in words} | {word[0]: word for word in words if word not in ("waive", "fail")}


def _hint(item: Item, words: dict[str, str]) -> str:
    if _takes_text(item):
        how = "Type an answer" if item.kind is ItemKind.QUESTION else "Say what to try next"
        enter = ", or press Enter for the recommendation" if item.recommendation else ""
        return f"{how}{enter}. Also: {', '.join(words)}"
    names = dict.fromkeys(words.values())
    labels = ("edit and approve" if name == "edit" else name for name in names)
    return "   ".join(f"[{each[0]}]{each[1:]}" if each[0] in words else f'type "{each}"' for each in labels)


def _drop_typeahead() -> None:
    """Discard keys pressed while the run worked, so that they can't decide an item that nobody has seen."""
    if sys.platform != "win32":
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)
