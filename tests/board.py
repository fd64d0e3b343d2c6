"""The board of a shop, and a real browser."""

import contextlib
import subprocess

import pytest
from harness import CREWLINE, need

_QUIET = ("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update")


@contextlib.contextmanager
def started(shop, *flags):
    """Starts `crewline serve`. Yields its process and its address."""
    server = subprocess.Popen(
        [*CREWLINE, "serve", *flags], cwd=shop.root, env=shop.env, stdout=subprocess.PIPE, text=True
    )
    with server:
        try:
            yield server, server.stdout.readline().strip()
        finally:
            server.kill()


@contextlib.contextmanager
def serving(shop):
    """Starts `crewline serve`. Yields its address."""
    with started(shop) as (_, address):
        yield address


@contextlib.contextmanager
def _launched():
    from playwright.sync_api import sync_playwright

    program = need("chromium")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=_QUIET) as browser,
    ):
        yield browser


@pytest.fixture(scope="module")
def chromium():
    """One browser for a file's tests, to pass to `browsing`."""
    with _launched() as browser:
        yield browser


@contextlib.contextmanager
def browsing(shared=None, **options):
    """Yields a browser page with a profile of its own."""
    with (
        contextlib.nullcontext(shared) if shared else _launched() as browser,
        browser.new_context(**options) as profile,
    ):
        profile.set_default_timeout(90_000)
        yield profile.new_page()
