"""The credentials and sockets that the sandbox hides. Those of clouds are in clouds.py."""

from collections.abc import Mapping
from pathlib import Path

from crewline.sandbox.places import place

_CREDENTIALS = (
    *("$HOME/.ssh", "$SSH_AUTH_SOCK", "$HOME/.gnupg", "$GNUPGHOME", "$XDG_DATA_HOME/keyrings"),
    *("$HOME/.git-credentials", "$XDG_CONFIG_HOME/git/credentials", "$HOME/.netrc", "$NETRC"),
    *("$HOME/.git-credential-cache", "$XDG_CACHE_HOME/git/credential", "$HOME/.gcm"),
    *("$XDG_CONFIG_HOME/gh", "$GH_CONFIG_DIR", "$XDG_CONFIG_HOME/hub", "$XDG_CONFIG_HOME/tea", "$HOME/.tea"),
    *("$XDG_CONFIG_HOME/glab-cli", "$GLAB_CONFIG_DIR", "$HOME/.docker", "$DOCKER_CONFIG", "$DOCKER_HOST"),
    *("$HOME/.pgpass", "$PGPASSFILE", "$HOME/.pg_service.conf", "$HOME/.postgresql"),
    *("$XDG_CONFIG_HOME/crewline/crewline.yaml", "$XDG_CONFIG_HOME/crewline/crewline.yml"),
    *(f"$HOME/Library/Application Support/crewline/crewline.{suffix}" for suffix in ("yaml", "yml")),
    *("$HOME/Library/Keychains", "$WSL_INTEROP"),
)
# Whoever can reach one of these can start a process outside the sandbox.
_SOCKETS = [
    Path(path)
    for path in (
        *("/run/docker.sock", "/var/run/docker.sock", "/run/docker", "/run/containerd", "/run/podman"),
        *("/run/dbus", "/run/systemd/private", "/run/screen", "/run/snapd.socket"),
        *("/run/WSL", "/mnt/wsl/docker-desktop", "/mnt/wslg/runtime-dir"),
    )
]


def paths_to_hide(env: Mapping[str, str]) -> set[Path]:
    """The credentials and sockets to hide.

    Their default places are included, in case a variable was set only for crewline.
    """
    environments = (dict(env), {"HOME": str(Path.home())})  # a look-up in os.environ itself is slow
    return {
        *_SOCKETS,
        *(found for each in environments for path in _CREDENTIALS if (found := place(path, each))),
    }
