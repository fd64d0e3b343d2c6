"""Retries, rate limits, redirects and messages, against scripted replies on loopback."""

import contextlib
import itertools
import os
import select
import socket
import socketserver
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from loopback import serving

from crewline.forges.http import Api
from crewline.forges.protocol import ForgeError, NotFound, Unclear

TOKEN = "never-to-be-shown"
OK, DOWN, LOST = (200, [1], {}), (502, b"<html>", {}), None


@pytest.fixture
def waits(monkeypatch):
    made = []
    monkeypatch.setattr(time, "sleep", lambda seconds: seconds and made.append(seconds))
    return made


@pytest.fixture
def scripted(waits):
    """A client, the requests that its server got, and that server's address. The last reply repeats."""
    with contextlib.ExitStack() as stack:

        def start(*replies, **options):
            seen = []

            def answer(request):
                seen.append(request)
                return replies[min(len(seen), len(replies)) - 1]

            url = stack.enter_context(serving(answer))
            return Api(url, {"Authorization": f"Bearer {TOKEN}"}, "limit", **options), seen, url

        yield start


def test_a_read_is_retried_within_a_bound(scripted, waits):
    api, *_ = scripted(DOWN, LOST, OK)
    assert api.read("/a") == [1] and waits == [0.5, 2]
    for reply, said in [(DOWN, "502"), (LOST, "no answer")]:
        api, seen, _ = scripted(reply)
        with pytest.raises(ForgeError, match=said) as caught:
            api.get("/a")
        assert len(seen) == 4 and caught.type is ForgeError


@pytest.mark.parametrize("reply", [DOWN, LOST, (201, b"{", {"Content-Length": 99})])
def test_a_write_with_no_clear_answer_is_sent_once(scripted, reply):
    api, seen, _ = scripted(reply, OK)
    with pytest.raises(Unclear):
        api.write("POST", "/a", {"b": 1})
    assert [each.body for each in seen] == [{"b": 1}]


@pytest.mark.parametrize(
    ("status", "message", "headers", "wait"),
    [
        (429, "Slow down", {"Retry-After": 7}, 7),
        (403, "Slow down", {"Retry-After": 7}, 7),
        (429, "Slow down", {"Retry-After": "soon"}, 60),
        (403, "You have exceeded a secondary rate limit", {}, 60),
        (403, "No", {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 1}, 1),
    ],
)
def test_a_rate_limit_is_waited_out(scripted, waits, status, message, headers, wait):
    api, seen, _ = scripted((status, {"message": message}, headers), OK)
    assert api.write("POST", "/a", {"b": 1}, allow=(403,)).is_success
    assert waits == [wait] and [each.body for each in seen] == [{"b": 1}] * 2


@pytest.mark.parametrize(
    "headers",
    [{"Retry-After": "Thu, 01 Jan 2099 12:00:00 GMT"}, {"Retry-After": 3600}, {"Retry-After": 1}, {}],
)
def test_a_lasting_rate_limit_says_until_when(scripted, waits, headers):
    api, *_ = scripted((429, {}, headers))
    with pytest.raises(ForgeError, match=r"rate limit .* until \d{4}-"):
        api.get("/a")
    assert sum(waits) <= 300 and len(waits) <= 5


@pytest.mark.parametrize(
    ("status", "kind", "advice"),
    [
        (401, ForgeError, "CREWLINE_FORGE_TOKEN"),
        (403, ForgeError, "lacks a permission"),
        (404, NotFound, "forge.repo"),
    ],
)
def test_a_refusal_says_what_to_fix_and_hides_the_token(scripted, status, kind, advice):
    api, seen, _ = scripted((status, {"message": f"Not with {TOKEN}"}, {"X-RateLimit-Remaining": 9}))
    with pytest.raises(kind, match=f"/a returned {status}: Not with .*{advice}") as caught:
        api.get("/a")
    assert TOKEN not in str(caught.value) and len(seen) == 1
    assert api.get("/a", allow=(status,)).status_code == status


def test_a_page_that_is_no_json_names_the_setting(scripted):
    api, *_ = scripted((200, b"<html>Log in", {}))
    with pytest.raises(ForgeError, match=r"forge\.url"):
        api.pages("/a")


def test_pages_are_asked_of_our_own_origin_alone(scripted):
    _, strayed, other = scripted(OK)
    api, seen, _ = scripted(
        (200, [1], {"Link": '</b?page=2>; rel="next", </b?page=3>; rel="last"'}),
        (200, [2], {"Link": f'<{other}/c?page=3>; rel="next"'}),
        (200, [3], {}),
    )
    assert api.pages("/a", {"state": "all"}) == [1, 2, 3] and not strayed
    assert [(each.path, each.query) for each in seen] == [
        ("/a", {"limit": "100", "state": "all"}),
        ("/b", {"page": "2"}),
        ("/b", {"page": "3"}),
    ]


def test_a_redirect_takes_no_token_and_no_write_elsewhere(scripted):
    _, elsewhere, other = scripted(OK)
    api, *_ = scripted((307, b"", {"Location": f"{other}/b"}))
    assert api.read("/a") == [1]
    with pytest.raises(ForgeError, match="moved"):
        api.write("POST", "/a", {})
    assert [(each.method, each.headers["Authorization"]) for each in elsewhere] == [("GET", None)]


def test_a_write_follows_a_rename_but_never_turns_into_a_read(scripted):
    api, seen, _ = scripted((307, b"", {"Location": "/b"}), OK, (301, b"", {"Location": "/b"}))
    api.write("POST", "/a", {"c": 1})
    with pytest.raises(ForgeError, match="moved"):
        api.write("POST", "/a", {"c": 2})
    assert [(each.path, each.body["c"]) for each in seen] == [("/a", 1), ("/b", 1), ("/a", 2)]


def test_writes_keep_a_gap_and_reads_do_not(scripted, waits):
    api, *_ = scripted(OK, write_gap_s=100)
    api.write("POST", "/a")
    api.get("/a")
    assert not waits
    api.write("POST", "/a")
    assert len(waits) == 1 and 90 < waits[0] <= 100


def test_requests_go_one_at_a_time():
    spans = []

    def answer(_):
        start = time.monotonic()
        time.sleep(0.02)
        spans.append((start, time.monotonic()))
        return OK

    with serving(answer) as url, ThreadPoolExecutor(4) as pool:
        list(pool.map(Api(url, {}, "limit").get, ["/a"] * 4))
    assert all(first[1] <= second[0] for first, second in itertools.pairwise(sorted(spans)))


@pytest.fixture
def socks(monkeypatch):
    """A SOCKS5 proxy that leads every request to one server of ours. `asked` has the hosts that it got."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            client = self.request
            client.recv(257)
            if proxy.hangs_up:
                return
            client.sendall(b"\x05\x00")
            wanted = client.recv(262)
            proxy.asked.append(wanted[5:-2].decode() if wanted[3] == 3 else socket.inet_ntoa(wanted[4:8]))
            with socket.create_connection(("127.0.0.1", int(proxy.site.rpartition(":")[2]))) as site:
                client.sendall(b"\x05\x00\x00\x01" + bytes(6))
                while data := (ready := select.select([client, site], [], [])[0][0]).recv(65536):
                    (site if ready is client else client).sendall(data)

    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with serving(lambda _: OK) as site, socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as proxy:
        proxy.site, proxy.asked, proxy.hangs_up, proxy.daemon_threads = site, [], False, True
        proxy.address = f"127.0.0.1:{proxy.server_address[1]}"
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        yield proxy
        proxy.shutdown()


@pytest.mark.parametrize("scheme", ["socks5", "socks5h"])
def test_a_socks_proxy_is_used_unless_no_proxy_names_the_forge(socks, monkeypatch, scheme):
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://{socks.address}")
    url = socks.site.replace("127.0.0.1", "localhost")
    assert Api(url, {}, "limit").read("/a") == [1] and socks.asked == ["localhost"]
    monkeypatch.setenv("NO_PROXY", "example.test, localhost")
    assert Api(url, {}, "limit").read("/a") == [1] and socks.asked == ["localhost"]


def test_a_write_that_a_proxy_hangs_up_on_is_known_not_to_have_happened(socks, monkeypatch, waits):
    monkeypatch.setenv("ALL_PROXY", f"socks5://{socks.address}")
    socks.hangs_up = True
    with pytest.raises(ForgeError, match="any proxy") as caught:
        Api(socks.site, {}, "limit").write("POST", "/a")
    assert caught.type is ForgeError


def test_a_proxy_setting_that_cannot_be_used_matters_only_where_it_applies(socks, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"socks4://me:hunter2@{socks.address}")
    with pytest.raises(ForgeError, match=r"ALL_PROXY .*socks5://") as caught:
        Api(socks.site, {}, "limit")
    assert "hunter2" not in str(caught.value)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    assert Api(socks.site, {}, "limit").read("/a") == [1] and not socks.asked
    monkeypatch.setenv("NO_PROXY", "fd00::/8")
    monkeypatch.setenv("ALL_PROXY", f"socks5://{socks.address}")
    assert Api(socks.site, {}, "limit").read("/a") == [1] and socks.asked == ["127.0.0.1"]
