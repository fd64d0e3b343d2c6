"""Templates that give a list, and those that can't be filled in."""

import pytest

from crewline.model.syntax.templates import BadTemplate, evaluate, render


@pytest.mark.parametrize("source", ["{{ items }}", "{{- items -}}", "{{+ items }}", " {{ items -}}\n"])
def test_one_expression_gives_its_list_however_its_white_space_is_trimmed(source):
    assert evaluate(source, {"items": [1, 2]}) == [1, 2]


@pytest.mark.parametrize("source", ["{{ input | dictsort }}", "{{ '{name}'.format() }}"])
def test_a_misused_filter_or_method_is_the_templates_fault(source):
    with pytest.raises(BadTemplate, match="can't be filled in"):
        render(source, {"input": "text"})
