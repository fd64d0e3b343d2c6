"""What an instant task costs, against the bare git work and against ralphy."""

from figures import Figures, Options, Ratio
from project import CREWLINE, Place, Project
from ralphy import VERSION, Ralphy, spoiled, whole_run


def per_task(options: Options, parallel: int) -> Figures:
    folder, tasks = options.folder, options.count(100)
    measures = [
        lambda: Project(folder, tasks, parallel=parallel).run(),
        lambda: Place(folder).seconds("sh", str(options.floor.resolve()), str(tasks)),
    ]
    if not options.no_ralphy:
        measures.append(lambda: whole_run(folder, tasks, parallel))
    ours, floor, *ralphy = (seconds / tasks for seconds in options.medians(*measures))
    name = f"a task of {tasks}, {parallel} at once"
    yield Ratio(f"{name} / the git floor", ours, floor, 4)
    if ralphy:
        yield Ratio(f"{name} / ralphy", ours, ralphy[0], 1)


def short_commands(options: Options) -> Figures:
    """These show where start-up counts for most."""
    folder, seconds = options.folder, f"{2 * options.scale:g}"
    idle = Ralphy(folder, 1)
    helps = options.medians(
        lambda: idle.seconds(CREWLINE, "--help"), lambda: idle.seconds(*idle.command, "--help"), times=5
    )
    yield Ratio("--help / ralphy", *helps, 1)
    eights = options.medians(
        lambda: Project(folder, 8, f"sleep {seconds}", parallel=8).run(),
        lambda: whole_run(folder, 8, 8, f"sleep {seconds}"),
    )
    yield Ratio(f"8 tasks of {seconds} s at once / ralphy", *eights, 1.2)


def cost(options: Options) -> Figures:
    for parallel in (8, 2):
        yield from per_task(options, parallel)
    if not options.no_ralphy:
        yield from short_commands(options)
        yield f"ralphy {VERSION} landed every task in every run that counts. {len(spoiled)} were repeated."
