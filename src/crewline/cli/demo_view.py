"""Shows the demo's questions and approvals, which `--yes` would otherwise settle unseen."""

from rich.console import Console
from rich.panel import Panel
from rich.text import Text

from crewline.journal.journal import Journal, Logged
from crewline.journal.state import RunView
from crewline.model.events import Asked
from crewline.model.text import plain

_WIDTH = 100


class DemoView(RunView):
    def __init__(self, journal: Journal, run: str, out: Console) -> None:
        super().__init__(journal, run)
        self._out = out

    def refresh(self) -> list[Logged]:
        new = super().refresh()
        for logged in new:
            if isinstance(logged.event, Asked):
                item = logged.event.item
                text, width = Text(plain(item.text).strip()), min(self._out.width, _WIDTH)
                panel = Panel(text, title=f"For you: {item.kind}", title_align="left", width=width)
                with self._out.capture() as captured:
                    self._out.print(panel)
                print(captured.get(), end="", flush=True)  # the live table makes room only for sys.stdout
        return new
