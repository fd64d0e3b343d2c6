import shutil

import pytest
from harness import Shop, until
from postgres import Postgres


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    with Postgres(tmp_path_factory.mktemp("postgres")) as server:
        yield server


class Site:
    """Machines that share only a database and a git remote, and the scripted agent's log of calls."""

    def __init__(self, shop, url):
        self._shop, self.origin = shop, shop.folder / "origin.git"
        self._machines, self._workers = [], []
        shop.git("init", "-q", "--bare", "-b", "trunk", str(self.origin))
        shop.git("remote", "add", "origin", str(self.origin))
        shop.git("push", "-q", "origin", "trunk")
        shop.env["CREWLINE_DATABASE_URL"] = url

    def machine(self, **env):
        """A clone of the first commit, with a home of its own."""
        made = Shop(self._shop.folder / f"machine-{len(self._machines)}", in_process=self._shop.in_process)
        shutil.rmtree(made.root)
        made.git("clone", "-q", "--no-local", str(self.origin), str(made.root), cwd=made.folder)
        made.env |= {"CREWLINE_DATABASE_URL": self._shop.env["CREWLINE_DATABASE_URL"], **env}
        self._machines.append(made)
        return made

    def worker(self, *flags, machine=None, **env):
        """Agents that it starts find its number in $WORKER."""
        machine, number = machine or self.machine(**env), len(self._workers)
        log = machine.folder / f"worker-{number}.log"
        process = machine.start(("worker", *flags), machine.env | {"WORKER": str(number)}, log)
        process.said, process.machine = log.read_text, machine
        self._workers.append(process)
        return process

    def ready(self):
        until(
            lambda: all("is ready" in each.said() or each.poll() is not None for each in self._workers), 120
        )
        assert all("is ready" in each.said() for each in self._workers), [
            each.said() for each in self._workers
        ]

    def tip(self, branch):
        return self._shop.git("rev-parse", branch, cwd=self.origin)

    def close(self):
        for worker in self._workers:
            worker.kill()
            worker.wait()
            print(worker.said())
        for machine in self._machines:
            machine.close()


@pytest.fixture
def site(shop, postgres):
    made = Site(shop, postgres.database())
    yield made
    made.close()
