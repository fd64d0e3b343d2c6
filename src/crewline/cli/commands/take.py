from crewline.cli.options import Resume, Run, Task


def take(run: Run, task: Task, resume: Resume = False) -> None:
    """Finish a task by hand. It stops the agent, and prints a folder with the work so far."""
    import sys

    from crewline.cli.steering import finish, helm_of
    from crewline.runs.steering import by_hand

    helm = helm_of(run)
    folder, warnings = by_hand.take(helm, task)
    print(folder, flush=True)
    said = "".join(f"warning: {each}\n" for each in warnings)
    said += f"{task} is yours. When its files are ready: {helm.command('give', task)}"
    if resume:
        finish(helm, said, resume, sys.stderr)
    else:
        print(said, file=sys.stderr)
