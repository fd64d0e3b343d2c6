import io

from rich.console import Console

from crewline.cli import output
from crewline.cli.tables import print_table

ROWS = [["a", output.state("done"), "one two three four"], ["漢字", "", "[b]x\x1b[0m\ny"]]


def printed(**options):
    out = Console(file=io.StringIO(), **options)
    print_table(out, ("task", "state", ""), ROWS)
    return out.file.getvalue().splitlines()


def test_columns_line_up_and_only_the_last_is_folded():
    assert printed(width=23, color_system=None) == [
        "task  state",
        "a     done   one two",
        "             three four",
        "漢字         [b]x",
        "             y",
    ]


def test_a_state_keeps_its_colour():
    assert (
        "\x1b[32mdone\x1b[0m"
        in printed(width=80, force_terminal=True, color_system="standard", no_color=False)[1]
    )


def runs_table(width):
    out = Console(file=io.StringIO(), width=width, color_system=None)
    row = ["7f3k2", "2030-01-31 22:05", output.state("done"), "$0.84", "fix Quote commas in CSV cells"]
    print_table(out, ("run", "started", "state", "cost", "workflow"), [row])
    return out.file.getvalue().splitlines()


def test_a_last_column_with_no_room_goes_below_its_row():
    assert runs_table(40) == [
        "run    started           state  cost",
        "  workflow",
        "7f3k2  2030-01-31 22:05  done   $0.84",
        "  fix Quote commas in CSV cells",
    ]


def test_columns_that_do_not_fit_become_labelled_cells():
    assert runs_table(30) == [
        "7f3k2",
        "  started: 2030-01-31 22:05",
        "  state: done  cost: $0.84",
        "  workflow: fix Quote commas",
        "  in CSV cells",
    ]
