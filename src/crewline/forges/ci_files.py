"""Works out from a commit's CI files whether any CI starts for a task."""

import posixpath
import re
from dataclasses import dataclass

from crewline.crew.detect.ci import github, gitlab
from crewline.forges import ci_actions, ci_gitlab
from crewline.forges.ci_start import Proposal, Start, Verdict
from crewline.git.repository import Repository
from crewline.model.errors import BadInput
from crewline.model.filetext import decode, with_lf
from crewline.model.forge import ForgeKind
from crewline.model.syntax.yamltext import parse

_OTHER_CI = (
    ".circleci",
    ".buildkite",
    ".drone.yml",
    ".woodpecker",
    ".woodpecker.yml",
    ".travis.yml",
    "Jenkinsfile",
)


@dataclass(frozen=True)
class Outlook:
    verdicts: list[Verdict]

    @property
    def start(self) -> Start:
        return min((each.start for each in self.verdicts), key=lambda each: each.value, default=Start.NO_CI)

    @property
    def advice(self) -> list[str]:
        return [each.advice for each in self.verdicts if each.advice]

    def explains(self, check: str) -> bool:
        """Whether that name is of one of the files' jobs, and so not a third party's."""
        labels = (re.escape(label) for each in self.verdicts for label in each.labels)
        return any(re.match(rf"{label}($| )", check) or re.search(rf" / {label} ", check) for label in labels)


def outlook(repo: Repository, commit: str, kind: ForgeKind, proposal: Proposal) -> Outlook:
    verdicts = [Verdict(Start.STARTS)] if repo.entries(commit, *_OTHER_CI) else []
    return Outlook(verdicts + [_judge(repo, commit, path, proposal) for path in _files(repo, commit, kind)])


def _files(repo: Repository, commit: str, kind: ForgeKind) -> list[str]:
    if kind is ForgeKind.GITLAB:
        return [entry.path for entry in repo.entries(commit, gitlab.FILE)]
    hub, gitea, _ = github.FOLDERS
    paths = [entry.path for entry in repo.entries(commit, *github.FOLDERS)]
    if kind is ForgeKind.GITHUB:
        paths = [path for path in paths if posixpath.dirname(path) == hub]
    elif any(path.startswith(gitea) for path in paths):  # then neither Gitea nor Forgejo reads GitHub's
        paths = [path for path in paths if not path.startswith(hub)]
    return [path for path in paths if path.endswith((".yml", ".yaml"))]


def _judge(repo: Repository, commit: str, path: str, proposal: Proposal) -> Verdict:
    try:
        source = with_lf(decode(repo.read(commit, path) or b"", path))
        if path == gitlab.FILE:
            return ci_gitlab.judge(parse(gitlab.without_tags(source), path), proposal)
        return ci_actions.judge(parse(source, path), proposal)
    except (BadInput, re.error):  # the forge may read what we can't
        return Verdict(Start.STARTS)
