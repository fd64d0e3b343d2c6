"""Text as the board shows it."""

from crewline.web.markup import diff_lines


def test_a_line_separator_cannot_make_added_text_look_removed():
    assert diff_lines("+a\u2028-b\n") == ([("added", "+a\u2028-b")], 0)
