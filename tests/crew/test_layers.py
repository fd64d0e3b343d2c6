"""Every reader of a crew's folders finds the same files."""

import pytest

from crewline.crew.load import load_crew, load_shared_crew
from crewline.model.errors import BadInput
from crewline.setup.eject import eject


def test_eject_sees_a_rule_under_its_other_suffix(root, write):
    write({".ai/rules/code-style.mdc": "Mine."})
    with pytest.raises(BadInput, match=r"code-style\.mdc: this file is already your rule"):
        eject(root, "code-style")
    assert load_crew(root).rules["code-style"] == "Mine."


def test_the_shared_crew_may_refer_to_the_personal_layer_but_contains_none_of_it(root, write):
    write(
        {
            "../config/crewline/crewline.yaml": "backends: {mine: {kind: command, run: agent}}",
            "../config/crewline/rules/tone.md": "Be brief.",
            "../config/crewline/agents/diarist.md": "Keep my diary.",
            ".ai/agents/auditor.md": "---\nbackend: mine\nrules: [tone]\n---\nAudit.",
        }
    )
    whole, shared = load_crew(root), load_shared_crew(root)
    assert whole.roles.keys() - shared.roles.keys() == {"diarist"}
    assert whole.rules.keys() - shared.rules.keys() == {"tone"}
    assert shared.settings.backends == {}
