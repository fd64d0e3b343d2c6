import pytest
from harness import Shop

_MODES = ("scripted", "real_jobs", "end_to_end")


@pytest.fixture
def shop(request, tmp_path):
    """The nearest of the marks in `_MODES` says how its commands run. See CONTRIBUTING.md."""
    usual = "scripted" if request.path.parent.name == "engine" else "real_jobs"
    mode = next((mark.name for mark in request.node.iter_markers() if mark.name in _MODES), usual)
    made = Shop(tmp_path.resolve(), in_process=mode != "end_to_end", scripted=mode == "scripted")
    yield made
    made.close()


def pytest_configure(config):
    for line in (
        "scripted: commands run in the test's process, and scripted_executor.py plays their jobs",
        "real_jobs: commands run in the test's process, and their jobs are child processes",
        "end_to_end: each command is a process of its own",
    ):
        config.addinivalue_line("markers", line)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "shop" in item.fixturenames and not item.get_closest_marker("quick"):  # a run takes seconds
            item.add_marker("slow")
    # The longest first, or one worker is still at them when the others have finished.
    items.sort(key=lambda item: item.path.name != "test_real_project.py")
