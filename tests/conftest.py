import pytest
from harness import Shop


@pytest.fixture
def shop(tmp_path):
    made = Shop(tmp_path.resolve())
    yield made
    made.close()
