"""What real git sends to a forge, and what it may do to branches there."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from crewline.forges.protocol import ForgeError
from crewline.forges.remote import Remote
from crewline.git.repository import Repository
from crewline.model.forge import Place, Target


def remote_of(shop, site, url):
    place = Place(kind="github", url=site, repo="team/shop")
    target = Target(place=place, default_branch="trunk", base_branch="develop")
    return Remote(Repository.find(shop.root), target, url, "Authorization: token ours")


@pytest.fixture
def site():
    """Its address, and the headers of each request. It has no branches."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(self.headers)
            self.send_response(400 if len(self.headers.get_all("Authorization", [])) > 1 else 200)
            self.end_headers()
            self.wfile.write(b"ref: refs/heads/trunk\n" * self.path.endswith("/HEAD"))

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}", seen
        server.shutdown()


@pytest.mark.parametrize("is_included", [False, True])
@pytest.mark.parametrize("scope", ["", "{}/.", "{}/team/shop."])
def test_one_authorization_is_sent_after_a_checkout_has_left_its_own(shop, site, is_included, scope):
    url, seen = site
    file = shop.folder / "credentials.config" if is_included else shop.root / ".git/config"
    key = f"http.{scope.format(url)}extraheader"
    for header in ("AUTHORIZATION: basic theirs", "X-Proxy: let me in"):
        shop.git("config", "--file", str(file), "--add", key, header)
    shop.git("config", "http.https://elsewhere.example/.extraheader", "X-Secret: not for the forge")
    if is_included:
        shop.git("config", f"includeIf.gitdir:{shop.root}/.git.path", str(file))
    assert remote_of(shop, url, f"{url}/team/shop").branches() == []
    sent = {(*each.get_all("Authorization"), *each.get_all("X-Proxy"), each["X-Secret"]) for each in seen}
    assert sent == {("token ours", "let me in", None)}


def test_only_a_branch_at_the_merged_head_is_deleted_and_the_base_is_never_pushed(shop):
    bare = shop.folder / "forge.git"
    shop.git("init", "-q", "--bare", str(bare))
    remote, merged = remote_of(shop, "https://forge.example", str(bare)), shop.git("rev-parse", "HEAD")
    shop.commit({"late.txt": ""})
    remote.push(merged, "done")
    remote.push(shop.git("rev-parse", "HEAD"), "moved")
    for _ in range(2):
        remote.delete("done", merged)
    with pytest.raises(ForgeError, match="it has new commits"):
        remote.delete("moved", merged)
    with pytest.raises(ForgeError, match="never pushes to develop"):
        remote.push(merged, "develop")
    assert remote.branches() == ["moved"]
