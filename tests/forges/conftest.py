import gitea
import hosts
import pytest


@pytest.fixture(scope="session")
def gitea_server():
    with gitea.serving() as server:
        yield server


@pytest.fixture
def repo(gitea_server):
    """An empty repository on a real Gitea."""
    return gitea_server.repository()


@pytest.fixture(params=["gitea", "github", "gitlab"])
def host(request, tmp_path):
    """An empty repository on each forge in turn."""
    place = request.getfixturevalue("gitea_server") if request.param == "gitea" else tmp_path
    with getattr(hosts, request.param)(place) as host:
        yield host
