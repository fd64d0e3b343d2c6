"""A run of a seeded graph, against a scheduler that costs nothing and knows how long each task takes."""

import heapq
import random

from figures import Figures, Options, Ratio
from project import Graph, Project, independent

SLOTS = 8
# How many dependencies a task may have, and among how many of the tasks just before it they are drawn.
SHAPES = {"wide": ((0, 0, 1, 2), 40), "deep": ((1, 2), 6)}


def seeded(shape: str, seed: int, tasks: int) -> tuple[Graph, dict[str, float]]:
    """The graph, with each task after its dependencies, and each agent's seconds."""
    chance, ids = random.Random(f"{shape} {seed}"), list(independent(tasks))
    # So that the order of the names is no hint.
    chance.shuffle(ids)
    counts, reach = SHAPES[shape]
    graph = {}
    for number, id_ in enumerate(ids):
        before = ids[:number][-reach:]
        graph[id_] = chance.sample(before, min(chance.choice(counts), len(before)))
    return graph, {id_: round(chance.uniform(2, 10), 1) for id_ in ids}


def chains(graph: Graph, seconds: dict[str, float]) -> dict[str, float]:
    """For each task, the longest chain that starts with it."""
    longest: dict[str, float] = {}
    for id_ in reversed(graph):
        after = (longest[other] for other, needs in graph.items() if id_ in needs)
        longest[id_] = seconds[id_] + max(after, default=0)
    return longest


def ideal(graph: Graph, seconds: dict[str, float]) -> float:
    """A free slot always goes to the ready task with the longest chain."""
    pending = sorted(graph, key=chains(graph, seconds).__getitem__, reverse=True)
    now, done, running = 0.0, set(), []
    while pending or running:
        ready = [id_ for id_ in pending if done.issuperset(graph[id_])]
        for id_ in ready[: SLOTS - len(running)]:
            pending.remove(id_)
            heapq.heappush(running, (round(now + seconds[id_], 6), id_))
        now = running[0][0]
        while running and running[0][0] == now:
            done.add(heapq.heappop(running)[1])
    return now


def one_shape(options: Options, shape: str) -> Figures:
    graph, agents = seeded(shape, options.seed, options.count(40, least=4))
    gate = options.scale
    agents = {id_: seconds * options.scale for id_, seconds in agents.items()}
    whole = {id_: seconds + gate for id_, seconds in agents.items()}
    path, shared = max(chains(graph, whole).values()), sum(whole.values()) / SLOTS
    yield (
        f"{shape}, seed {options.seed}: lower bound {max(path, shared):.1f} s"
        f" (critical path {path:.1f} s, all work / {SLOTS} {shared:.1f} s)"
    )
    cases = " ".join(f"{id_}) sleep {seconds:g};;" for id_, seconds in agents.items())
    agent = f"case $CREWLINE_TASK in {cases} esac"
    [seconds] = options.medians(
        lambda: Project(options.folder, graph, agent, f"sleep {gate:g}", parallel=SLOTS).run()
    )
    yield Ratio(f"a {shape} graph of {len(graph)} / its ideal schedule", seconds, ideal(graph, whole), 1.25)


def schedule(options: Options) -> Figures:
    for shape in SHAPES:
        yield from one_shape(options, shape)
