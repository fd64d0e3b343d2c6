"""The forms that steer a run."""

import math

from crewline.journal.state import RunView
from crewline.model.errors import BadInput, CrewlineError
from crewline.model.settings import Tier
from crewline.model.states import RunState
from crewline.runs.cancel import cancel
from crewline.runs.crews import take_current_crew
from crewline.runs.detach import detach
from crewline.runs.drive import set_budget
from crewline.runs.steering import adding, by_hand, commands, updating
from crewline.runs.steering.record import Helm
from crewline.web.site import Done, Fields, Routes, Site


def helm_of(site: Site, fields: Fields) -> Helm:
    return Helm(site.project, site.project.view(fields["run"]))


def continue_run(site: Site, helm: Helm, said: str, task: str | None = None) -> Done:
    """Continue the run in the background after a command is recorded, unless a person has paused it."""
    view = site.project.view(helm.view.id)
    if view.steering.is_paused and not view.state.ended:
        return _done(site, helm, f"{said}\nThe run is paused until you resume it.", task)
    try:
        detach(site.project, view.id)
    except CrewlineError as error:  # shown as a refusal, this would make the person send the command again
        said += f"\nThat is recorded, but the run could not continue: {error}"
    return _done(site, helm, said, task)


def _done(site: Site, helm: Helm, said: str, task: str | None = None) -> Done:
    return Done(said, site.url("/run", run=helm.view.id, task=task))


def _tell(site: Site, fields: Fields) -> Done:
    helm, task = helm_of(site, fields), fields.get("task")
    return continue_run(site, helm, commands.tell(helm, task, fields.get("text", ""), "now" in fields), task)


def _skip(site: Site, fields: Fields) -> Done:
    helm, task = helm_of(site, fields), fields["task"]
    return continue_run(site, helm, commands.skip(helm, task, "keep_dependents" in fields), task)


def _retry(site: Site, fields: Fields) -> Done:
    helm, task, tier = helm_of(site, fields), fields.get("task"), fields.get("tier")
    if tier and tier not in list(Tier):
        raise BadInput(f'"{tier}" is not a tier. Choose one of: {", ".join(Tier)}')
    said = commands.retry(helm, task, "fresh" in fields, Tier(tier) if tier else None)
    return continue_run(site, helm, said, task)


def _add(site: Site, fields: Fields) -> Done:
    helm, after = helm_of(site, fields), [fields["after"]] if fields.get("after") else []
    return continue_run(site, helm, adding.add_sentence(helm, fields.get("text", ""), after=after))


def _take(site: Site, fields: Fields) -> Done:
    helm, task = helm_of(site, fields), fields["task"]
    folder, warnings = by_hand.take(helm, task)
    return _done(site, helm, "\n".join([f"You have taken {task}. Its work is in {folder}", *warnings]), task)


def _give(site: Site, fields: Fields) -> Done:
    helm, task = helm_of(site, fields), fields["task"]
    return continue_run(site, helm, by_hand.give(helm, task, fields.get("from", "").strip() or None), task)


def _pause(site: Site, fields: Fields) -> Done:
    helm = helm_of(site, fields)
    return _done(site, helm, commands.pause(helm, "now" in fields))


def _update(site: Site, fields: Fields) -> Done:
    helm = helm_of(site, fields)
    return continue_run(site, helm, updating.update(helm, fields.get("onto", "").strip() or None))


def _cancel(site: Site, fields: Fields) -> Done:
    helm = helm_of(site, fields)
    view = helm.view
    if not view.state.ended:
        cancel(site.project, view.id)
    elif view.state is not RunState.CANCELLED:
        raise BadInput(f"run {view.id} has ended ({view.state}), so there is nothing to cancel.")
    return _done(site, helm, f"Run {view.id} is cancelled.")


def _check_above_spent(view: RunView, usd: float | None, tokens: int | None) -> None:
    """Refuse a budget that is used up, since this form is for continuing. `resume --budget` allows one."""
    if usd is not None and usd < round(view.spent_usd, 9):
        raise BadInput(f"run {view.id} has spent ${view.spent_usd:g} already. Give a budget above that.")
    if tokens is not None and tokens < view.spent_tokens:
        raise BadInput(
            f"run {view.id} has used {view.spent_tokens:,} tokens already. Give a budget above that."
        )


def _resume(site: Site, fields: Fields) -> Done:
    helm, (usd, tokens) = helm_of(site, fields), _budgets(fields)
    view, takes_crew = helm.view, "current_crew" in fields
    if view.state.ended and not (takes_crew and view.state is RunState.FAILED):
        raise BadInput(f"run {view.id} has ended ({view.state}), so there is nothing to resume.")
    if view.live and view.steering.is_paused:
        raise BadInput(f"run {view.id} is still pausing. Resume it once its calls have ended.")
    if usd is not None or tokens is not None:
        _check_above_spent(view, usd, tokens)
        set_budget(site.project, view, usd, tokens)
    lines = take_current_crew(site.project, view) if takes_crew else []
    detach(site.project, view.id)
    lines.append("Retry the run to continue." if view.state.ended else f"Run {view.id} continues.")
    return _done(site, helm, "\n".join(lines), fields.get("task"))


def _budgets(fields: Fields) -> tuple[float | None, int | None]:
    usd, tokens = (fields.get(name, "").strip() for name in ("budget", "budget_tokens"))
    try:
        dollars = float(usd or 0)
    except ValueError:
        dollars = math.nan
    if not 0 <= dollars < math.inf:
        raise BadInput("the budget must be a number of dollars, such as 5.")
    if tokens and not tokens.isdecimal():
        raise BadInput("the budget of tokens must be a whole number.")
    return dollars if usd else None, int(tokens) if tokens else None


ROUTES = Routes(
    forms={
        "/tell": _tell,
        "/skip": _skip,
        "/retry": _retry,
        "/add": _add,
        "/take": _take,
        "/give": _give,
        "/pause": _pause,
        "/update": _update,
        "/cancel": _cancel,
        "/resume": _resume,
    }
)
