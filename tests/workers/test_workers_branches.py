"""What a worker's workspace knows of branches, tags and packages."""

import json


def test_a_worker_whose_clone_is_behind_knows_the_branches_the_tags_and_the_package(shop, site):
    worker = site.worker()
    site.ready()
    before = worker.machine.checkout()
    shop.commit({"api/on-trunk.txt": ""})
    shop.git("tag", "-am", "One", "v1")
    shop.git("push", "-q", "--tags", "origin", "trunk")
    shop.git("switch", "-qc", "develop")  # never pushed
    shop.commit({"api/on-develop.txt": ""})
    gate = "git describe | grep ^v1-"
    gate += ' && test "$(git diff --name-only trunk...origin/develop)" = api/on-develop.txt'
    own = {
        "setup": "touch made.ignored",
        "gates": [{"name": "check", "run": f"test -e made.ignored && {gate}"}],
    }
    shop.write({"api/.ai/crewline.yaml": json.dumps(own)})
    run = shop.run("fix", "Greet", cwd=shop.root / "api")
    assert (run.code, len(shop.calls())) == (0, 1), run
    assert worker.machine.checkout() == before
