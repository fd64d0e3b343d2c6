"""Renders pages. Each contains its own style and script, so there is nothing else to fetch."""

import base64
import hashlib
import time
from collections.abc import Callable
from datetime import datetime
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from crewline.journal.state import RunView
from crewline.model.states import RunState
from crewline.model.text import headline, plain, some, storable
from crewline.reports import markdown
from crewline.reports.advice import advice_for, alternatives_to, branch_of
from crewline.reports.doubts import doubts_of
from crewline.reports.needs import needs_of
from crewline.reports.present import activities, standing_text
from crewline.reports.wording import duration, item_title, money, step_label
from crewline.web import charts, markup


def badge_of(view: RunView) -> str:
    """The run's state as the board names it. In the JSON, a paused run is `interrupted`."""
    return "paused" if view.state is RunState.INTERRUPTED and view.steering.is_paused else view.state


@cache
def _assets(suffix: str) -> str:
    """All the style sheets, or all the scripts, in the order of their names."""
    found = sorted(files("crewline.web").joinpath("assets").iterdir(), key=lambda file: file.name)
    return "\n".join(file.read_text(encoding="utf-8") for file in found if file.name.endswith(suffix))


@cache
def content_policy() -> str:
    """The Content-Security-Policy, which allows only the board's own style and script."""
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
    helpers = (
        activities,
        badge_of,
        step_label,
        doubts_of,
        item_title,
        needs_of,
        standing_text,
        advice_for,
        alternatives_to,
    )
    made.globals |= {each.__name__: each for each in helpers}
    made.globals |= {"style": Markup(_assets(".css")), "script": Markup(_assets(".js"))}
    return made


def page(name: str, url: Callable[..., str] | None, **values: object) -> str:
    """Render a template. `url` makes the board's links; with None, the page has no links or forms."""
    text = _templates().get_template(f"{name}.html").render(values, url=url, policy=content_policy())
    return storable(text)
