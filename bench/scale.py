"""Time and memory with very many tasks, and with an agent that prints very much."""

import shutil

from figures import Figures, Options, Ratio, medians
from memory import Peak
from project import CREWLINE, RUN, Place, Project, independent

WAITING = 3
ANSWER = "ultramarine"
QUESTION = """echo '{"status": "blocked", "question": "Which colour?"}' > "$CREWLINE_RESULT"; exit"""
FLOODS = {"100-byte lines": f"yes {'x' * 99}", "2-byte lines": "yes", "one line": r"tr '\0' x < /dev/zero"}


def run_and_resume(options: Options, tasks: int, peak: Peak) -> tuple[float, float]:
    """The last task asks a question, so the first command lands all the others."""
    *others, last = independent(tasks)
    ask = f'if [ "$CREWLINE_TASK" = {last} ] && ! grep -q {ANSWER}; then {QUESTION}; fi'
    project = Project(options.folder, tasks, ask, parallel=8)
    first = project.seconds(*RUN, code=WAITING, watch=peak.watch)
    project.check(others)
    project.seconds(CREWLINE, "answer", project.outcome["run"], last, ANSWER)
    second = project.seconds(CREWLINE, "resume", "--json", watch=peak.watch)
    project.check([*others, last])
    return first, second


def scale(options: Options) -> Figures:
    few, many, peak = options.count(100), options.count(1000, least=4), Peak()
    # The small run is watched too, so that both bear the cost of sampling.
    small, first, second = medians(
        (Project(options.folder, few, parallel=8).run(Peak().watch), *run_and_resume(options, many, peak))
        for _ in range(options.rounds)
    )
    yield Ratio(f"a task among {many} / among {few}", (first + second) / many, small / few, 1.3)
    yield Ratio(f"resuming {many} tasks / their first run", second, first, 1 / 20, strictly=True)
    yield from peak.figures(f"{many} tasks")


def one_flood(options: Options, kind: str) -> Figures:
    size, peak = options.count(10**9), Peak()
    command = f"{FLOODS[kind]} | head -c {size}"

    def through_crewline() -> float:
        project = Project(options.folder, 1, command)
        seconds = project.run(peak.watch)
        shutil.rmtree(project.home)
        return seconds

    def into_a_file() -> float:
        place = Place(options.folder)
        seconds = place.seconds("sh", "-c", f"{command} > output")
        shutil.rmtree(place.home)
        return seconds

    name = f"{size / 1e9:g} GB as {kind}"
    yield Ratio(f"{name}: the run / a plain file", *options.medians(through_crewline, into_a_file))
    yield from peak.figures(name)


def flood(options: Options) -> Figures:
    for kind in FLOODS:
        yield from one_flood(options, kind)
