import pytest
from harness import Shop


@pytest.fixture
def shop(tmp_path):
    made = Shop(tmp_path.resolve())
    yield made
    made.close()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "shop" in item.fixturenames and not item.get_closest_marker("quick"):  # a run takes seconds
            item.add_marker("slow")
    # The longest first, or one worker is still at them when the others have finished.
    items.sort(key=lambda item: item.path.name != "test_real_project.py")
