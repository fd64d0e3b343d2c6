"""Requests to a forge: one at a time, with pages, retries and rate limits."""

import threading
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import closing, suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.request import getproxies, proxy_bypass

import httpx
from socksio import SOCKSError

from crewline.forges.protocol import ForgeError, NotFound, Unclear
from crewline.model.secrets import mask

Params = Mapping[str, str | int]

PAUSES_S = (0.5, 2.0, 6.0)
LONGEST_WAIT_S = 300
"""The longest total wait for rate limits, over all tries of one request."""
_MOST_WAITS = 5
_MOST_PAGES = 1000
_TAIL_BYTES = 200_000
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, SOCKSError)
# httpx lets SOCKSError through, where a proxy hangs up or speaks something else.
_NO_ANSWER = (httpx.HTTPError, SOCKSError)
_ADVICE = {
    401: "The token is wrong or has expired. Set CREWLINE_FORGE_TOKEN to a valid token.",
    403: "The token lacks a permission. It must write contents, issues and pull requests, and read checks.",
    404: "It does not exist, or the token can't see it. Check `forge.repo` and the token's permissions.",
}


class Forbidden(ForgeError):
    """A 403 that is not a rate limit."""


class Api:
    """An HTTP client for one forge. A failure raises `ForgeError`, unless its status is in `allow`.

    `advise` returns the forge's own advice for a 403, or an empty string to use the general advice.
    """

    def __init__(
        self,
        base_url: str,
        headers: Mapping[str, str],
        page_size_param: str,
        write_gap_s: float = 0,
        advise: Callable[[httpx.Response], str] = lambda _: "",
    ) -> None:
        self._base = base_url.rstrip("/")
        self._client = _client(self._base, {"User-Agent": "crewline", **headers})
        self._advise = advise
        self._token = self._client.headers.get("Authorization", "").rpartition(" ")[2]
        self._page_size_param = page_size_param
        self._write_gap_s = write_gap_s
        self._next_write = 0.0
        self._lock = threading.Lock()

    def get(self, path: str, params: Params | None = None, *, allow: Collection[int] = ()) -> httpx.Response:
        return self._request("GET", self._url(path, params), allow=allow)

    def read(self, path: str) -> Any:
        """The reply's JSON."""
        return self.data(self.get(path))

    def pages(
        self, path: str, params: Params | None = None, *, key: str | None = None, allow: Collection[int] = ()
    ) -> list[Any]:
        """The items of all pages, each under `key` if given. Empty, if the first status is in `allow`."""
        url = self._url(path, {self._page_size_param: 100, **(params or {})})
        items: list[Any] = []
        for _ in range(_MOST_PAGES):
            reply = self._request("GET", url, allow=() if items else allow)
            if not reply.is_success:
                return []
            page = self.data(reply)
            items += (page[key] if key else page) or []
            if "next" not in reply.links:
                return items
            link = reply.url.join(reply.links["next"]["url"])
            # A forge behind a proxy may link to another host name. The token must go only to this origin.
            url = link if self._is_same_origin(link) else url.copy_with(query=link.query)
        raise ForgeError(f"{self._base}{path} has over {_MOST_PAGES} pages.")

    def tail(self, path: str) -> str:
        """The end of a text of any length, such as a log. Empty if it can't be fetched."""
        kept = b""
        with self._lock, suppress(*_NO_ANSWER):
            request = self._client.build_request("GET", self._url(path))
            with closing(self._client.send(request, stream=True, follow_redirects=True)) as reply:
                for chunk in reply.raise_for_status().iter_bytes():
                    kept = (kept + chunk)[-_TAIL_BYTES:]
        if len(kept) == _TAIL_BYTES:
            kept = kept.partition(b"\n")[2] or kept
        return kept.decode("utf-8-sig", "replace")

    def write(
        self, method: str, path: str, body: object = None, *, allow: Collection[int] = ()
    ) -> httpx.Response:
        """Send a write. It is retried only if the forge can't have acted on it; otherwise `Unclear`."""
        return self._request(method, self._url(path), body, allow)

    def query(self, url: str, body: object, *, allow: Collection[int] = ()) -> httpx.Response:
        """A POST that only reads, so it is retried like a GET."""
        return self._request("POST", httpx.URL(url), body, allow, only_reads=True)

    def data(self, reply: httpx.Response) -> Any:
        try:
            return reply.json()
        except ValueError:
            kind = ForgeError if reply.request.method == "GET" else Unclear
            advice = "Check `forge.url` and `forge.kind` in .ai/crewline.yaml."
            raise kind(f"{_describe(reply.request)} did not return JSON. {advice}") from None

    def error_text(self, reply: httpx.Response) -> str:
        """The forge's own error message, on one line."""
        try:
            data = reply.json()
            details = map(_error_detail, data.get("errors") or [])
            text = "; ".join(map(str, filter(None, [data.get("message"), *details])))
        except (ValueError, AttributeError, TypeError):
            text = ""
        return self._masked(" ".join(text.split()))[:500] or reply.reason_phrase

    def refusal(self, reply: httpx.Response) -> ForgeError:
        """The error to raise for a failed reply, with advice."""
        status = reply.status_code
        advice = "The repository may have moved. Check the remote." if reply.is_redirect else ""
        text = f"{_describe(reply.request)} returned {status}: {self.error_text(reply).rstrip('.')}."
        if status == 403:
            return Forbidden(f"{text} {self._advise(reply) or _ADVICE[status]}")
        return (NotFound if status == 404 else ForgeError)(f"{text} {_ADVICE.get(status, advice)}".strip())

    def _request(
        self,
        method: str,
        url: httpx.URL,
        body: object = None,
        allow: Collection[int] = (),
        only_reads: bool = False,
    ) -> httpx.Response:
        only_reads = only_reads or method == "GET"
        request = self._client.build_request(method, url, json=body)
        waits: list[float] = []
        with self._lock:
            reply = self._send_with_retries(request, only_reads)
            while (wait := _rate_limit_wait(reply, len(waits))) is not None:
                waits.append(wait)
                if sum(waits) > LONGEST_WAIT_S or len(waits) > _MOST_WAITS:
                    until = datetime.fromtimestamp(time.time() + min(wait, 1e8)).astimezone()
                    raise ForgeError(
                        f"The rate limit of {url.host} lasts until {until:%Y-%m-%d %H:%M %Z}. Try again then."
                    )
                time.sleep(wait)
                reply = self._send_with_retries(request, only_reads)
        if reply.is_success or reply.status_code in allow:
            return reply
        if reply.is_server_error and not only_reads:
            raise Unclear(str(self.refusal(reply)))
        raise self.refusal(reply)

    def _send_with_retries(self, request: httpx.Request, only_reads: bool) -> httpx.Response:
        pauses = list(PAUSES_S)
        while True:
            try:
                reply = self._send(request) if only_reads else self._send_after_gap(request)
                if not (only_reads and reply.is_server_error and pauses):
                    return reply
            except _NO_ANSWER as error:
                text = (
                    f"{_describe(request)} got no answer: {self._masked(str(error)) or type(error).__name__}"
                )
                if not only_reads and not isinstance(error, _NEVER_SENT):
                    raise Unclear(text) from None
                if not pauses:
                    raise ForgeError(
                        f"{text.rstrip('.')}. Check the network, any proxy, and `forge.url`."
                    ) from None
            time.sleep(pauses.pop(0))

    def _send_after_gap(self, request: httpx.Request) -> httpx.Response:
        time.sleep(max(0, self._next_write - time.monotonic()))
        try:
            return self._send(request)
        finally:
            self._next_write = time.monotonic() + self._write_gap_s

    def _send(self, request: httpx.Request) -> httpx.Response:
        # httpx drops Authorization on the way to another origin.
        reply = self._client.send(request, follow_redirects=request.method == "GET")
        # A renamed repository. Any other redirect would turn a write into a GET, which looks like success.
        if (
            reply.status_code in (307, 308)
            and reply.next_request
            and self._is_same_origin(reply.next_request.url)
        ):
            return self._client.send(reply.next_request)
        return reply

    def _url(self, path: str, params: Params | None = None) -> httpx.URL:
        return httpx.URL(self._base + path).copy_merge_params(params or {})

    def _is_same_origin(self, url: httpx.URL) -> bool:
        base = httpx.URL(self._base)
        return (url.scheme, url.host, url.port) == (base.scheme, base.host, base.port)

    def _masked(self, text: str) -> str:
        text = mask(text)
        return text.replace(self._token, "[token]") if len(self._token) > 3 else text


def _client(base_url: str, headers: Mapping[str, str]) -> httpx.Client:
    timeout = httpx.Timeout(60, connect=15)
    try:
        return httpx.Client(headers=headers, timeout=timeout)
    except (ValueError, httpx.InvalidURL):
        # httpx reads every proxy variable at once, and one that it can't use may not concern this address.
        url, proxies = httpx.URL(base_url), getproxies()
    proxy = None if proxy_bypass(url.netloc.decode()) else proxies.get(url.scheme) or proxies.get("all")
    try:
        transport = httpx.HTTPTransport(proxy=f"http://{proxy}" if proxy and "://" not in proxy else proxy)
    except (ValueError, httpx.InvalidURL):
        # Its own message would show the proxy's address, which may contain a password.
        name = f"{url.scheme if url.scheme in proxies else 'all'}_proxy".upper()
        raise ForgeError(
            f"{name} is not a usable proxy URL. It must start with http://, https://, "
            f"socks5:// or socks5h://. Or add {url.host} to NO_PROXY."
        ) from None
    return httpx.Client(headers=headers, timeout=timeout, transport=transport)


def _error_detail(error: Any) -> Any:
    if not isinstance(error, dict):
        return error
    return error.get("message") or f"{error.get('field')} {error.get('code')}"


def _describe(request: httpx.Request) -> str:
    return f"{request.method} {request.url.netloc.decode()}{request.url.path}"


def _rate_limit_wait(reply: httpx.Response, earlier_waits: int) -> float | None:
    """Seconds to wait, if the reply is a rate limit."""
    if reply.status_code not in (403, 429):
        return None
    headers = reply.headers
    if after := headers.get("retry-after", "").strip():
        with suppress(ValueError):
            return int(after) if after.isdigit() else max(1, _timestamp(after) - _now(reply))
    reset = headers.get("x-ratelimit-reset", "")
    if headers.get("x-ratelimit-remaining") == "0" and reset.isdigit():
        return max(0, int(reset) - _now(reply)) + 1
    if reply.status_code == 429 or "rate limit" in reply.text.lower():
        return 60 * 2.0**earlier_waits
    return None


def _now(reply: httpx.Response) -> float:
    """The time by the forge's clock, since this machine's may be wrong."""
    with suppress(ValueError):
        return _timestamp(reply.headers.get("date", ""))
    return time.time()


def _timestamp(date: str) -> float:
    return parsedate_to_datetime(date).timestamp()
