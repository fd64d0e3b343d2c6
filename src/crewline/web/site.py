"""What the board's handlers are given, and what they return."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from urllib.parse import urlencode

from crewline.runs.project import Project
from crewline.web.drafts import Drafts
from crewline.web.pages import page

Fields = Mapping[str, str]


@dataclass(frozen=True)
class Site:
    project: Project
    token: str

    @property
    def drafts(self) -> Drafts:
        return Drafts(self.project.repo.records / "drafts")

    def url(self, path: str, **query: object) -> str:
        given = {name: value for name, value in query.items() if value is not None}
        return f"{path}?{urlencode(given | {'token': self.token}, errors='replace')}"

    def page(self, name: str, **values: object) -> str:
        return page(name, self.url, project=self.project.repo.name, drafts=self.drafts.as_json(), **values)


@dataclass(frozen=True)
class Done:
    """What a form's handler returns when it has succeeded."""

    said: str
    """The confirmation that the person sees."""
    next_page: str


@dataclass(frozen=True)
class Routes:
    """Handlers by path. A handler refuses a request by raising `BadInput`."""

    pages: Mapping[str, Callable[[Site, Fields], str]] = field(default_factory=dict)
    forms: Mapping[str, Callable[[Site, Fields], Done]] = field(default_factory=dict)
