"""Comments on lines, sent together."""

from pydantic import TypeAdapter, ValidationError

from crewline.model.errors import BadInput
from crewline.runs.steering.comments import LineComment, send_comments
from crewline.web.routes.steering import continue_run, helm_of
from crewline.web.site import Done, Fields, Routes, Site


def _send(site: Site, fields: Fields) -> Done:
    try:
        comments = TypeAdapter(list[LineComment]).validate_json(fields.get("comments") or "[]")
    except ValidationError:
        raise BadInput("the comments can't be read, so none was sent. Reload the page.") from None
    helm = helm_of(site, fields)
    return continue_run(site, helm, send_comments(helm, fields.get("task") or None, comments))


ROUTES = Routes(forms={"/comments": _send})
