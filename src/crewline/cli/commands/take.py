from crewline.cli.options import Resume, Run, Task


def take(run: Run, task: Task, resume: Resume = False) -> None:
    """Take a task from its agent, to finish it by hand.

    This stops the task's agent, and prints the path of a folder with the work so far, where `setup` has run.
    The other tasks continue. Hand your work back with `crewline give`, or use `crewline retry` to return the
    task without your edits.

    \b
    Example:
      cd "$(crewline take 7f3k2 export-csv)"
    """
    import sys

    from crewline.cli.steering import finish, helm_of
    from crewline.runs.steering import by_hand

    helm = helm_of(run)
    folder, warnings = by_hand.take(helm, task)
    print(folder, flush=True)
    said = "".join(f"warning: {each}\n" for each in warnings)
    said += f"{task} is yours to edit in that folder. When you are done: {helm.command('give', task)}"
    if resume:
        finish(helm, said, resume, sys.stderr)
    else:
        print(said, file=sys.stderr)
