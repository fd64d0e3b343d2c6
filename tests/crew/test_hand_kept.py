from crewline.crew.load import load_crew


def test_a_folder_that_a_team_keeps_by_hand(root, write):
    write(
        {
            ".ai/agents/planner.md": "---\nrole: lead\nargument-hint: [a] [b]\nmodel: [x, y]\n---\nPlan",
            ".ai/agents/api/code-reviewer.md": "---\nname: api\ntools: Read Grep\n---\nAPI",
            ".ai/agents/web/code-reviewer.md": "---\nname: web\ntools: {edit: false}\n---\nWeb",
            ".ai/agents/look.agent.md": "---\ndisallowedTools: Bash\nreadonly: true\n---\nLook",
            ".ai/commands/git/fix.md": "---\ndescription: Fix: fast\nargument-hint: [n]\n---\nFix $ARGUMENTS",
            ".ai/rules/api/style.md": "---\npaths:\n  - **/*.py\n  - api/**\n---\nShort",
            ".ai/rules/web/style.md": "---\nA line between rules\n---\nLong",
            ".ai/templates/docs/adr.md": "{% not ours",
        }
    )
    crew = load_crew(root)
    roles = crew.roles
    assert (roles["planner"].contract, roles["planner"].model) == ("plan", "x")
    assert (roles["api"].tools, roles["code-reviewer"].layer) == (["Read", "Grep"], "built-in")
    assert {"Edit", "Write", "Bash"} & set(roles["web"].tools) == {"Bash"}
    assert (roles["look"].writes, "Bash" in roles["look"].tools) == ([], False)
    command = crew.commands["git-fix"]
    assert (command.description, command.argument_hint, command.body) == (
        "Fix: fast",
        "[n]",
        "Fix $ARGUMENTS",
    )
    assert crew.rules_of(roles["api"]) == {
        "api/style": "Short",
        "web/style": "---\nA line between rules\n---\nLong",
    }
    assert crew.rule_paths == {"api/style": ["**/*.py", "api/**"]}
    assert crew.templates["docs/adr"] == "{% not ours"
