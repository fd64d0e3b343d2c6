"""Turns requests into calls of the pages and forms in `routes/`."""

from collections.abc import Callable
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response, StreamingResponse
from starlette.routing import Route

from crewline.model.errors import BadInput, CrewlineError
from crewline.model.text import storable
from crewline.web.live import changes
from crewline.web.pages import content_policy
from crewline.web.routes import comments, inbox, review, runs, steering
from crewline.web.site import Done, Fields, Site

_ROUTES = (inbox.ROUTES, runs.ROUTES, review.ROUTES, comments.ROUTES, steering.ROUTES)
_PRIVATE = {"Referrer-Policy": "same-origin", "Cache-Control": "no-store"}


class _RequiredFields(dict[str, str]):
    """A request's fields. Reading one that is missing refuses the request."""

    def __missing__(self, name: str) -> str:
        raise BadInput(f'"{name}" is empty or missing. Fill it in, or open the page again from the inbox.')


def application(site: Site, is_closing: Callable[[], bool] = lambda: False) -> Starlette:
    async def events(_: Request) -> Response:
        return StreamingResponse(changes(site.project, is_closing), 200, _PRIVATE, "text/event-stream")

    pages = [_route(site, path, show, "GET") for each in _ROUTES for path, show in each.pages.items()]
    forms = [_route(site, path, act, "POST") for each in _ROUTES for path, act in each.forms.items()]
    own = [Route("/events", events), _route(site, "/drafts", _keep_drafts, "POST")]
    return Starlette(routes=pages + forms + own)


def _keep_drafts(site: Site, fields: Fields) -> Done:
    site.drafts.change(fields["changes"])
    return Done("Kept.", site.url("/"))


def _route(site: Site, path: str, handler: Callable[[Site, Fields], str | Done], method: str) -> Route:
    def answer(fields: Fields, by_script: bool) -> Response:
        try:
            result = handler(site, fields)
        except (CrewlineError, OSError, KeyError, ValueError) as error:
            if by_script:
                return JSONResponse({"refused": storable(_cause(error))}, 400)
            typed = [fields[name] for name in ("edited", "text") if name in fields]
            return HTMLResponse(site.page("error", message=_cause(error), typed=typed), 400)
        if isinstance(result, str):
            return HTMLResponse(result)
        site.drafts.forget(fields.get("sent_drafts", "{}"))
        if by_script:
            return JSONResponse({"said": storable(result.said), "next": result.next_page})
        return RedirectResponse(result.next_page, 303)

    async def respond(request: Request) -> Response:
        body = (await request.body()).decode(errors="replace")
        # An edit that was emptied is not the same as no edit, which approves the original.
        sent = {
            name: text for name, text in parse_qsl(body, keep_blank_values=True) if text or name == "edited"
        }
        fields = _RequiredFields(dict(request.query_params) | sent)
        by_script = request.headers.get("accept") == "application/json"
        response = await run_in_threadpool(answer, fields, by_script)
        response.headers["Content-Security-Policy"] = f"{content_policy()}; frame-ancestors 'none'"
        response.headers.update(_PRIVATE)
        return response

    return Route(path, respond, methods=[method])


def _cause(error: Exception) -> str:
    if isinstance(error, CrewlineError | OSError):
        return str(error)
    if isinstance(error, KeyError):
        return f"nothing here is named {error}. Open the page again from the inbox."
    return f"a value in the form or the address can't be used ({error})."
