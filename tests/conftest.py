import pytest
from harness import Shop

_MODES = ("scripted", "real_jobs", "forked", "end_to_end")
_AS_ORDINARY_USER = ("workspace", "sandbox", "test_real_runs.py")


@pytest.fixture
def shop(request, tmp_path):
    """The nearest of the marks in `_MODES` says how its commands run. See CONTRIBUTING.md."""
    usual = "scripted" if request.path.parent.name == "engine" else "real_jobs"
    mode = next((mark.name for mark in request.node.iter_markers() if mark.name in _MODES), usual)
    in_process = mode in ("scripted", "real_jobs")
    made = Shop(
        tmp_path.resolve(), in_process=in_process, scripted=mode == "scripted", forked=mode == "forked"
    )
    made.env["DBUS_SYSTEM_BUS_ADDRESS"] = f"unix:path={made.stage}/bus"  # keeps runs off this machine's own
    yield made
    made.close()


def pytest_addoption(parser):
    parser.addoption(
        "--part",
        choices=("ordinary_user", "rest"),
        help="only the tests that are marked ordinary_user, or only the others",
    )


def pytest_configure(config):
    for line in (
        "scripted: commands run in the test's process, and scripted_executor.py plays their jobs",
        "real_jobs: commands run in the test's process, and their jobs are child processes",
        "forked: each command is a process, forked from one that has imported crewline",
        "end_to_end: each command is a process of its own",
        "ordinary_user: root's rights could hide a fault, so scripts/test never runs it as root",
    ):
        config.addinivalue_line("markers", line)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if "shop" in item.fixturenames and not item.get_closest_marker("quick"):  # a run takes seconds
            item.add_marker("slow")
        if item.nodeid.partition("::")[0].removeprefix("tests/").split("/")[0] in _AS_ORDINARY_USER:
            item.add_marker("ordinary_user")
    if part := config.getoption("part"):
        wanted = part == "ordinary_user"
        items[:] = [item for item in items if bool(item.get_closest_marker("ordinary_user")) is wanted]
    # The longest first, or one worker is still at them when the others have finished.
    items.sort(key=lambda item: item.path.name != "test_real_project.py")
