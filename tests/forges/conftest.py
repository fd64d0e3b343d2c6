import gitea
import pytest


@pytest.fixture(scope="session")
def gitea_server():
    with gitea.serving() as server:
        yield server


@pytest.fixture
def repo(gitea_server):
    """An empty repository on a real Gitea."""
    return gitea_server.repository()
