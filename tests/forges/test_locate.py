"""From a remote to a place, and from a place to its token. Nothing here makes a request."""

import os

import pytest

from crewline.forges.locate import git_url, locate
from crewline.forges.tokens import token
from crewline.git.repository import Repository
from crewline.model.errors import BadInput
from crewline.model.forge import ForgeSettings, Place
from crewline.model.secrets import mask
from crewline.workspace.environment import is_withheld


@pytest.fixture
def environment(shop, monkeypatch):
    """Free of the machine's tokens, and with a `gh` and a `glab` of ours, each logged in to one host."""
    for name in set(os.environ) - {"PATH", "PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    gh = shop.folder / "gh"
    gh.write_text(
        '#!/bin/sh\n[ -z "$GH_TOKEN" ] || exec echo "$GH_TOKEN"\n'
        '[ "$*" = "auth token --hostname known.test" ] && echo kept-by-gh-0123456789\n'
    )
    glab = shop.folder / "glab"
    glab.write_text(
        '#!/bin/sh\n[ -z "$GITLAB_TOKEN" ] || exec echo "$GITLAB_TOKEN"\n'
        '[ "$*" = "config get token --host known.test" ] && echo kept-by-glab-0123456789 ||\n'
        'echo "$HOSTLESS"\n'
    )
    for program in (gh, glab):
        program.chmod(0o755)
    for name, value in (shop.env | {"PATH": f"{shop.folder}{os.pathsep}{shop.env['PATH']}"}).items():
        monkeypatch.setenv(name, value)
    return monkeypatch


@pytest.fixture
def located(shop, environment):
    def located(remote, **settings):
        if remote:
            shop.git("config", "remote.origin.url", remote)
        place = locate(Repository.find(shop.root), ForgeSettings(**settings))
        return f"{place.kind} {place.url} {place.repo}"

    return located


def test_each_spelling_of_a_remote(shop, located):
    shop.git("config", "url.git@github.com:.insteadOf", "gh:")
    for remote in [
        "https://github.com/o/r",
        "https://ada:pass-0123456789@GitHub.com:443/o/r.git/",
        "http://www.github.com/o/r",
        "git@github.com:o/r.git",
        "ssh://git@ssh.github.com:443/o/r.git",
        "gh:o/r",
    ]:
        assert located(remote) == "github https://github.com o/r"
    assert located("acme@acme.ghe.com:o/r.js.git") == "github https://acme.ghe.com o/r.js"
    assert located("https://codeberg.org/o/r.git") == "gitea https://codeberg.org o/r"
    assert located("http://git.test:3000/code/o/r.git", kind="gitea") == "gitea http://git.test:3000/code o/r"
    assert located("ssh://git@git.test:2222/o/r.git", kind="github") == "github https://git.test o/r"
    assert located("git@work:o/r.git", url="https://github.com/") == "github https://github.com o/r"


def test_gitlabs_subgroups_and_addresses(shop, located):
    shop.git("config", "url.git@gitlab.com:.insteadOf", "gl:")
    shop.git("config", "url.git@work:g/.insteadOf", "git@gitlab.com:g/")
    for remote in [
        "https://gitlab.com/g/s/r",
        "http://ada:pass-0123456789@GitLab.com/g/s/r.git/",
        "git@gitlab.com:g/s/r.git",
        "ssh://git@altssh.gitlab.com:443/g/s/r.git",
        "gl:g/s/r",
    ]:
        assert located(remote) == "gitlab https://gitlab.com g/s/r"
    assert located("http://git.test:81/g/s/r.git", kind="gitlab") == "gitlab http://git.test:81 g/s/r"
    own = {"kind": "gitlab", "url": "https://git.test/code/"}
    assert located("https://git.test/code/g/s/r.git", **own) == "gitlab https://git.test/code g/s/r"
    assert located("https://git.test/code/code/r.git", **own) == "gitlab https://git.test/code code/r"
    assert located("ssh://git@git.test:2222/code/s/r.git", **own) == "gitlab https://git.test/code code/s/r"
    assert located("/srv/r.git", repo="g/s/r", **own) == "gitlab https://git.test/code g/s/r"


def test_an_old_gitlab_address_that_git_rewrites_leads_to_the_new_forge(shop, located):
    shop.git("config", "url.https://github.com/o/.insteadOf", "https://gitlab.com/o/")
    shop.git("config", "url.https://git.test/p/.insteadOf", "https://gitlab.com/p/")
    assert located("https://gitlab.com/o/r") == "github https://github.com o/r"
    assert located("https://gitlab.com/p/r", kind="gitea") == "gitea https://git.test p/r"


@pytest.mark.parametrize(
    ("remote", "settings", "said"),
    [
        (None, {}, '"origin" does not exist'),
        ("/srv/git/o/r.git", {}, "does not lead to a forge"),
        ("C:/git/o/r.git", {}, "does not lead to a forge"),
        ("https://git.test:port/o/r", {}, "does not lead to a forge"),
        ("https://github.com.git.test/o/r", {}, "forge.kind"),
        ("https://github.com/o/r", {"repo": "o/.."}, "OWNER/NAME"),
        ("https://github.com/o/r", {"repo": "g/s/r"}, "OWNER/NAME"),
        ("https://gitlab.com/o/r", {"repo": "g/../s/r"}, "OWNER/NAME"),
        ("https://gitlab.git.test/o/r", {}, "forge.kind"),
        ("https://github.com/o/r", {"url": "git.test"}, "forge.url"),
    ],
)
def test_what_cannot_be_located_names_the_setting(located, remote, settings, said):
    with pytest.raises(BadInput, match=said):
        located(remote, **settings)


def test_git_uses_the_remote_or_else_the_place(shop, environment):
    settings = ForgeSettings(kind="gitea", url="https://git.test", repo="o/r", remote="up")
    place = locate(Repository.find(shop.root), settings)
    assert git_url(Repository.find(shop.root), settings, place) == "https://git.test/o/r.git"
    shop.git("remote", "add", "up", "git@git.test:o/r.git")
    assert git_url(Repository.find(shop.root), settings, place) == "git@git.test:o/r.git"


@pytest.mark.parametrize(
    ("kind", "host", "variables", "wanted"),
    [
        ("github", "github.com", {"CREWLINE_FORGE_TOKEN": "own", "GH_TOKEN": "a"}, "own"),
        ("github", "github.com", {"GH_TOKEN": " ", "GITHUB_TOKEN": "b\n"}, "b"),
        ("github", "github.com", {"GH_ENTERPRISE_TOKEN": "a"}, None),
        ("github", "github.com", {"GITHUB_TOKEN": "a", "GITHUB_SERVER_URL": "https://git.test"}, None),
        ("github", "git.test", {"GITHUB_TOKEN": "a", "GITHUB_SERVER_URL": "https://git.test"}, "a"),
        ("github", "git.test", {"GH_TOKEN": "a", "GH_ENTERPRISE_TOKEN": "b"}, "b"),
        ("github", "git.test", {"GH_TOKEN": "a", "GH_HOST": "git.test"}, None),
        ("github", "acme.ghe.com", {"GH_TOKEN": "a"}, None),
        ("github", "acme.ghe.com", {"GH_TOKEN": "a", "GH_HOST": "acme.ghe.com"}, "a"),
        ("gitlab", "gitlab.com", {"GITLAB_TOKEN": "a"}, "a"),
        ("gitlab", "gitlab.com", {"GITHUB_TOKEN": "a"}, None),
        ("gitlab", "gitlab.com", {"GITLAB_TOKEN": "a", "GITLAB_HOST": "git.test"}, None),
        ("gitlab", "gitlab.com", {"GITLAB_TOKEN": "a", "CI_SERVER_URL": "https://git.test"}, None),
        ("gitlab", "git.test", {"GITLAB_TOKEN": "a"}, None),
        ("gitlab", "git.test", {"GITLAB_TOKEN": "a", "GITLAB_HOST": "Git.test"}, "a"),
        ("gitlab", "git.test:81", {"GITLAB_TOKEN": "a", "CI_SERVER_URL": "https://git.test:81/code"}, "a"),
        ("github", "github.com", {"GITLAB_TOKEN": "a"}, None),
        ("gitea", "known.test", {"GITHUB_TOKEN": "a"}, None),
        ("gitea", "git.test", {"GITEA_TOKEN": "a"}, "a"),
    ],
)
def test_a_token_goes_only_to_its_own_host(environment, kind, host, variables, wanted):
    for name, value in variables.items():
        environment.setenv(name, value)
    place = Place(kind=kind, url=f"https://{host}", repo="o/r")
    if wanted:
        assert token(place) == wanted
    else:
        with pytest.raises(BadInput, match=f"no token for {host}. Set CREWLINE_FORGE_TOKEN"):
            token(place)


def test_ghs_token_becomes_a_secret_and_a_garbled_one_is_refused(environment):
    place = Place(kind="github", url="https://known.test", repo="o/r")
    assert token(place) == "kept-by-gh-0123456789"
    assert mask("kept-by-gh-0123456789") == "[secret:GH_TOKEN]"
    environment.setenv("CREWLINE_FORGE_TOKEN", "two\nlines")
    with pytest.raises(BadInput, match="CREWLINE_FORGE_TOKEN is not a valid token"):
        token(place)


def test_glabs_token_goes_only_to_the_host_that_it_was_stored_for(environment):
    environment.setenv("HOSTLESS", "for-no-host-0123456789")
    assert token(Place(kind="gitlab", url="https://known.test", repo="o/r")) == "kept-by-glab-0123456789"
    assert mask("kept-by-glab-0123456789") == "[secret:GITLAB_TOKEN]"
    with pytest.raises(BadInput, match=r"both GITLAB_TOKEN and GITLAB_HOST=git\.test, or run `glab auth"):
        token(Place(kind="gitlab", url="https://git.test", repo="o/r"))
    assert is_withheld("GITLAB_TOKEN", for_agent=True) and is_withheld("GITLAB_ACCESS_TOKEN", for_agent=False)
