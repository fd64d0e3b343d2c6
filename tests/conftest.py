import pytest
from harness import Shop


@pytest.fixture
def shop(tmp_path):
    made = Shop(tmp_path.resolve())
    yield made
    made.close()


def pytest_collection_modifyitems(items):
    """The longest first, or one worker is still at them when the others have finished."""
    items.sort(key=lambda item: item.path.name != "test_real_project.py")
