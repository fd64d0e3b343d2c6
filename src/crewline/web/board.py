"""Turns requests into calls of the pages and forms in `routes/`."""

from collections.abc import Callable
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from crewline.model.errors import CrewlineError
from crewline.web.pages import content_policy
from crewline.web.routes import comments, inbox, review, runs, steering
from crewline.web.site import Done, Fields, Site

_ROUTES = (inbox.ROUTES, runs.ROUTES, review.ROUTES, comments.ROUTES, steering.ROUTES)


def application(site: Site) -> Starlette:
    pages = [_route(site, path, show, "GET") for each in _ROUTES for path, show in each.pages.items()]
    forms = [_route(site, path, act, "POST") for each in _ROUTES for path, act in each.forms.items()]
    return Starlette(routes=pages + forms)


def _route(site: Site, path: str, handler: Callable[[Site, Fields], str | Done], method: str) -> Route:
    async def respond(request: Request) -> Response:
        fields = dict(request.query_params) | dict(parse_qsl((await request.body()).decode(errors="replace")))
        try:
            result = await run_in_threadpool(handler, site, fields)
            response = (
                HTMLResponse(result) if isinstance(result, str) else RedirectResponse(result.next_page, 303)
            )
        except (CrewlineError, OSError, KeyError, ValueError) as error:
            typed = fields.get("edited" if fields.get("choice") == "edit" else "text", "")
            response = HTMLResponse(site.page("error", message=str(error), typed=typed), 400)
        response.headers["Content-Security-Policy"] = f"{content_policy()}; frame-ancestors 'none'"
        response.headers.update({"Referrer-Policy": "same-origin", "Cache-Control": "no-store"})
        return response

    return Route(path, respond, methods=[method])
