"""Renders pages. Each holds its own style and script, so there is nothing else to fetch."""

import base64
import hashlib
import time
from collections.abc import Callable
from datetime import datetime
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from crewline.model.text import headline, plain, some, storable
from crewline.reports import markdown
from crewline.reports.advice import branch_of, ways_of, ways_round
from crewline.reports.doubts import doubts_of
from crewline.reports.lines import duration, item_title, money
from crewline.reports.needs import needs_of
from crewline.reports.present import activities, standing_text
from crewline.web import charts, markup


@cache
def _assets(suffix: str) -> str:
    """All the style sheets, or all the scripts, in the order of their names."""
    found = sorted(files("crewline.web").joinpath("assets").iterdir(), key=lambda file: file.name)
    return "\n".join(file.read_text(encoding="utf-8") for file in found if file.name.endswith(suffix))


@cache
def content_policy() -> str:
    """Only our own style and script can ever run."""
    style, script = (
        base64.b64encode(hashlib.sha256(_assets(suffix).encode()).digest()).decode()
        for suffix in (".css", ".js")
    )
    return (
        f"default-src 'none'; style-src 'sha256-{style}'; script-src 'sha256-{script}'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; img-src data:"
    )


@cache
def _templates() -> Environment:
    made = Environment(loader=PackageLoader("crewline.web"), autoescape=True, undefined=StrictUndefined)
    made.trim_blocks = made.lstrip_blocks = True
    made.filters |= {"document": markup.document, "plain": plain}
    made.filters |= {"some": some, "money": money, "duration": duration, "headline": headline}
    made.filters["when"] = lambda at: f"{datetime.fromtimestamp(at):%d %b %H:%M}"
    made.globals |= {"charts": charts, "proof_of": markdown.proof, "branch_of": branch_of, "now": time.time}
    told = (activities, doubts_of, item_title, needs_of, standing_text, ways_of, ways_round)
    made.globals |= {each.__name__: each for each in told}
    made.globals |= {"style": Markup(_assets(".css")), "script": Markup(_assets(".js"))}
    return made


def page(name: str, url: Callable[..., str] | None, **values: object) -> str:
    """With no `url`, it has no link to the board and no form."""
    text = _templates().get_template(f"{name}.html").render(values, url=url, policy=content_policy())
    return storable(text)
