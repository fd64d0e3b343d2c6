"""The board of a shop, and a real browser."""

import contextlib
import subprocess

from harness import CREWLINE, need

_QUIET = ("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update")


@contextlib.contextmanager
def serving(shop):
    """Gives its address."""
    server = subprocess.Popen(
        [*CREWLINE, "serve"], cwd=shop.root, env=shop.env, stdout=subprocess.PIPE, text=True
    )
    with server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.kill()


@contextlib.contextmanager
def browsing(**options):
    from playwright.sync_api import sync_playwright

    program = need("chromium")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=_QUIET) as browser,
    ):
        page = browser.new_page(**options)
        page.set_default_timeout(90_000)
        yield page
