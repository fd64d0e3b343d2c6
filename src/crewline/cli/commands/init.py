import typer


def init() -> None:
    """Write .ai/crewline.yaml from what is found here."""
    import sys

    from crewline.runs.project import Project
    from crewline.setup.init import initialise

    def wants_free_shell() -> bool:
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            return False
        print("\nThere is no sandbox here, so a developer gets only edits and the gates' commands.")
        return typer.confirm("Give it a shell with no prompts, and with your rights?", default=False)

    for said in initialise(Project.at(), wants_free_shell):
        print(said, flush=True)
