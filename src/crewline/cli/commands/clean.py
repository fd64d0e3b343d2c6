def clean() -> None:
    """Remove idle workspaces, saving any work in them."""
    from crewline.model.text import plain
    from crewline.runs.clean import clean as clean_up
    from crewline.runs.project import Project

    cleaned = clean_up(Project.at())
    print(f"Workspaces removed: {cleaned.workspaces}.")
    if cleaned.saved:
        print("Work that never landed is saved. See it with `git show REF`:")
    for whose, ref in cleaned.saved:
        print(f"  {ref}  ({plain(whose)})")
