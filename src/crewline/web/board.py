"""The board's pages and forms. They only read the journal and call `runs/`."""

from collections.abc import Callable, Mapping
from urllib.parse import parse_qsl, urlencode

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from crewline.model.decisions import Choice, Decision
from crewline.model.errors import BadInput, CrewlineError
from crewline.model.text import plain
from crewline.reports.transcripts import transcript_page
from crewline.runs import inbox
from crewline.runs.cancel import cancel
from crewline.runs.decide import decide
from crewline.runs.detach import detach
from crewline.runs.drive import set_budget
from crewline.runs.order import Order
from crewline.runs.project import Project
from crewline.runs.standing import standing_of
from crewline.runs.start import start
from crewline.web.pages import content_policy, page

Fields = Mapping[str, str]
_PAGE = 10


class Board:
    def __init__(self, project: Project, token: str) -> None:
        self._project, self._token = project, token

    def application(self) -> Starlette:
        pages = {"/": self._inbox, "/runs": self._runs, "/run": self._run, "/job": self._job}
        forms = {
            "/decide": self._decide,
            "/start": self._start,
            "/cancel": self._cancel,
            "/resume": self._resume,
        }
        routes = [self._route(path, handler, "GET") for path, handler in pages.items()]
        return Starlette(
            routes=routes + [self._route(path, handler, "POST") for path, handler in forms.items()]
        )

    def _route(self, path: str, handler: Callable[[Fields], str], method: str) -> Route:
        """A page's handler gives HTML, and a form's gives where to go next."""

        async def respond(request: Request) -> Response:
            fields = dict(request.query_params) | dict(
                parse_qsl((await request.body()).decode(errors="replace"))
            )
            try:
                result = await run_in_threadpool(handler, fields)
                response = HTMLResponse(result) if method == "GET" else RedirectResponse(result, 303)
            except (CrewlineError, OSError, KeyError, ValueError) as error:
                typed = fields.get("edited" if fields.get("choice") == "edit" else "text", "")
                response = HTMLResponse(self._page("error", message=str(error), typed=typed), 400)
            response.headers["Content-Security-Policy"] = f"{content_policy()}; frame-ancestors 'none'"
            response.headers.update({"Referrer-Policy": "same-origin", "Cache-Control": "no-store"})
            return response

        return Route(path, respond, methods=[method])

    def url(self, path: str, **query: object) -> str:
        given = {name: value for name, value in query.items() if value is not None}
        return f"{path}?{urlencode(given | {'token': self._token}, errors='replace')}"

    def _page(self, name: str, **values: object) -> str:
        return page(name, self.url, project=self._project.repo.name, **values)

    def _inbox(self, fields: Fields) -> str:
        skip = max(int(fields.get("skip", 0)), 0)
        cards, more = inbox.waiting(self._project, skip, _PAGE)
        views = inbox.latest(self._project, 0, 5)
        return self._page("inbox", cards=cards, views=views, older=skip + _PAGE if more else None)

    def _runs(self, fields: Fields) -> str:
        skip = max(int(fields.get("skip", 0)), 0)
        views = inbox.latest(self._project, skip, 3 * _PAGE)
        older = skip + len(views) if len(views) == 3 * _PAGE else None
        return self._page("runs", views=views, older=older, workflows=inbox.workflows(self._project))

    def _run(self, fields: Fields) -> str:
        view = self._project.view(fields["run"])
        task = view.task(fields["task"]).row.id if "task" in fields else None
        items = [item for item in view.waiting if task in (None, item.task)][:_PAGE]
        cards = [inbox.card(self._project, view, each) for each in items]
        return self._page("run", view=view, standing=standing_of(self._project, view), task=task, cards=cards)

    def _job(self, fields: Fields) -> str:
        view = self._project.view(fields["run"])
        job, start = view.jobs[fields["key"]], int(fields["at"]) if "at" in fields else None
        prompt = view.journal.get(job.prompt) if job.prompt else ""
        return self._page("job", view=view, job=job, prompt=prompt, part=transcript_page(view, job, start))

    def _decide(self, fields: Fields) -> str:
        view, word = self._project.view(fields["run"]), fields["choice"]
        if word not in ("approve", "waive", "edit", "answer", "reject", "drop"):
            raise BadInput(f'"{word}" is no decision.')
        choice = Choice({"waive": "approve", "drop": "reject"}.get(word, word))
        text = (
            ""
            if word in ("approve", "waive", "drop")
            else fields.get("edited" if word == "edit" else "text", "")
        )
        if word == "reject" and not text.strip():
            raise BadInput("say what should change.")
        decision = Decision(choice=choice, text=plain(text).strip())
        decide(self._project, view, fields["item"], decision, waive=word == "waive")
        detach(self._project, view.id)
        return self.url("/run", run=view.id) if fields.get("back") == "run" else self.url("/")

    def _start(self, fields: Fields) -> str:
        run = start(self._project, Order(fields["workflow"], plain(fields.get("text", "")).strip()))
        detach(self._project, run)
        return self.url("/run", run=run)

    def _cancel(self, fields: Fields) -> str:
        cancel(self._project, run := self._project.find(fields["run"]))
        return self.url("/run", run=run)

    def _resume(self, fields: Fields) -> str:
        view = self._project.view(fields["run"])
        if "budget" in fields:
            if not 0 <= (usd := float(fields["budget"])) < float("inf"):
                raise BadInput("a budget is a number of dollars.")
            set_budget(self._project, view, usd)
        if "budget_tokens" in fields:
            if not fields["budget_tokens"].strip().isdecimal():
                raise BadInput("a budget of tokens is a whole number.")
            set_budget(self._project, view, None, int(fields["budget_tokens"]))
        detach(self._project, view.id)
        return self.url("/run", run=view.id)
