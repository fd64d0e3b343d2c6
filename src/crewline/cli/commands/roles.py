from crewline.cli.options import Json


def roles(as_json: Json = False) -> None:
    """List the built-in roles and your own.

    \b
    Example:
      crewline roles
    """
    from crewline.cli import output
    from crewline.cli.tables import print_table
    from crewline.crew.load import load_crew
    from crewline.model.text import headline
    from crewline.runs.project import crew_place

    root, package = crew_place()
    found = sorted(load_crew(root, package=package).roles.values(), key=lambda role: role.name)
    if as_json:
        fields = {"name", "description", "contract", "layer", "file"}
        output.print_json([role.model_dump(mode="json", include=fields) for role in found])
    else:
        rows = ((role.name, role.layer, role.contract or "", headline(role.description)) for role in found)
        print_table(output.console(), ("role", "from", "contract", "description"), rows)
