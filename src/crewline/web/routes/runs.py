"""The list of runs, one run or task, and one step."""

from crewline.model.settings import Tier
from crewline.model.text import plain
from crewline.reports.transcripts import transcript_page
from crewline.runs import inbox
from crewline.runs.detach import detach
from crewline.runs.order import Order
from crewline.runs.standing import standing_of
from crewline.runs.start import start
from crewline.runs.steering.offers import offers
from crewline.runs.steering.record import Helm
from crewline.web.cards import shown_card
from crewline.web.site import Done, Fields, Routes, Site

_PAGE = 10


def _runs(site: Site, fields: Fields) -> str:
    skip = max(int(fields.get("skip", 0)), 0)
    views = inbox.latest(site.project, skip, 3 * _PAGE)
    older = skip + len(views) if len(views) == 3 * _PAGE else None
    return site.page("runs", views=views, older=older, workflows=inbox.workflows(site.project))


def _run(site: Site, fields: Fields) -> str:
    view = site.project.view(fields["run"])
    task = view.task(fields["task"]).row.id if "task" in fields else None
    items = [item for item in view.waiting if task in (None, item.task)]
    standing = standing_of(site.project, view)
    return site.page(
        "run",
        view=view,
        standing=standing,
        task=task,
        cards=[shown_card(site.project, view, each) for each in items[:_PAGE]],
        unshown=len(items[_PAGE:]),
        offers=offers(Helm(site.project, view), standing, task),
        tiers=list(Tier),
    )


def _job(site: Site, fields: Fields) -> str:
    view = site.project.view(fields["run"])
    job, start = view.jobs[fields["key"]], int(fields["at"]) if "at" in fields else None
    prompt = view.journal.get(job.prompt) if job.prompt else ""
    return site.page("job", view=view, job=job, prompt=prompt, part=transcript_page(view, job, start))


def _start(site: Site, fields: Fields) -> Done:
    run = start(site.project, Order(fields["workflow"], plain(fields.get("text", "")).strip()))
    detach(site.project, run)
    return Done(f"Run {run} has started.", site.url("/run", run=run))


ROUTES = Routes(pages={"/runs": _runs, "/run": _run, "/job": _job}, forms={"/start": _start})
