"""Text as the board shows it."""

from crewline.web.highlight import highlighted


def test_a_line_separator_cannot_make_added_text_look_removed():
    assert highlighted("a.txt", ["a\u2028-b"]) == [r"a\u2028-b"]
