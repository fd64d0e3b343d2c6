"""Lets pip work inside the harness's empty environment."""

import functools
import os
import subprocess
import sys
from pathlib import Path

_NETWORK = (
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"),
)
_CONFIGS = (".config/pip/pip.conf", ".pip/pip.conf", "Library/Application Support/pip/pip.conf")


@functools.cache
def variables():
    """This machine's pip settings, cache, proxies and certificates, and nothing else."""
    env = {
        name: value
        for name, value in os.environ.items()
        if name.startswith("PIP_") or name.upper() in _NETWORK
    }
    # The tests have a HOME of their own, where pip would find neither of these.
    if config := next((file for name in _CONFIGS if (file := Path.home() / name).is_file()), None):
        env.setdefault("PIP_CONFIG_FILE", str(config))
    cache = subprocess.run([sys.executable, "-m", "pip", "cache", "dir"], capture_output=True, text=True)
    if cache.returncode == 0:
        env["PIP_CACHE_DIR"] = cache.stdout.strip()
    return env | {"PIP_DISABLE_PIP_VERSION_CHECK": "1"}


def run(*command, env, cwd=None):
    """Runs a command that may call pip and must pass. Gives all that it printed."""
    done = subprocess.run(command, cwd=cwd, env=variables() | env, input="", capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr
