"""The forms that steer a run."""

from crewline.model.errors import BadInput
from crewline.runs.cancel import cancel
from crewline.runs.detach import detach
from crewline.runs.drive import set_budget
from crewline.web.site import Done, Fields, Routes, Site


def _cancel(site: Site, fields: Fields) -> Done:
    cancel(site.project, run := site.project.find(fields["run"]))
    return Done(f"Run {run} is cancelled.", site.url("/run", run=run))


def _resume(site: Site, fields: Fields) -> Done:
    view = site.project.view(fields["run"])
    if "budget" in fields:
        if not 0 <= (usd := float(fields["budget"])) < float("inf"):
            raise BadInput("a budget is a number of dollars.")
        set_budget(site.project, view, usd)
    if "budget_tokens" in fields:
        if not fields["budget_tokens"].strip().isdecimal():
            raise BadInput("a budget of tokens is a whole number.")
        set_budget(site.project, view, None, int(fields["budget_tokens"]))
    detach(site.project, view.id)
    return Done(f"Run {view.id} goes on.", site.url("/run", run=view.id))


ROUTES = Routes(pages={}, forms={"/cancel": _cancel, "/resume": _resume})
