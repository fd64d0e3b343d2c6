import io

from rich.console import Console

from crewline.cli import output

ROWS = [["a", output.state("done"), "one two three four"], ["漢字", "", "[b]x\x1b[0m\ny"]]


def printed(**options):
    out = Console(file=io.StringIO(), **options)
    output.print_table(out, ("task", "state", ""), ROWS)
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
