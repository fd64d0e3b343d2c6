"""Works out from a commit's CI files whether any CI starts for a task."""

import posixpath
import re
from dataclasses import dataclass

from crewline.crew.detect.ci import github, gitlab
from crewline.forges import ci_actions, ci_gitlab
from crewline.forges.ci_start import Start, TaskPull, Verdict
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
    """The predictions for all of a commit's CI files."""

    verdicts: list[Verdict]

    @property
    def start(self) -> Start:
        return min((each.start for each in self.verdicts), key=lambda each: each.value, default=Start.NO_CI)

    @property
    def advice(self) -> list[str]:
        return [each.advice for each in self.verdicts if each.advice]

    def explains(self, check: str) -> bool:
        """Whether a check of this name comes from one of the files' jobs, and so not from a third party."""
        labels = (re.escape(label) for each in self.verdicts for label in each.labels)
        return any(re.match(rf"{label}($| )", check) or re.search(rf" / {label} ", check) for label in labels)


def outlook(repo: Repository, commit: str, kind: ForgeKind, pull: TaskPull) -> Outlook:
    verdicts = [Verdict(Start.STARTS)] if repo.entries(commit, *_OTHER_CI) else []
    return Outlook(verdicts + [_predict(repo, commit, path, pull) for path in _ci_files(repo, commit, kind)])


def _ci_files(repo: Repository, commit: str, kind: ForgeKind) -> list[str]:
    if kind is ForgeKind.GITLAB:
        return [entry.path for entry in repo.entries(commit, gitlab.FILE)]
    github_folder, gitea_folder, _ = github.FOLDERS
    paths = [entry.path for entry in repo.entries(commit, *github.FOLDERS)]
    if kind is ForgeKind.GITHUB:
        paths = [path for path in paths if posixpath.dirname(path) == github_folder]
    elif any(path.startswith(gitea_folder) for path in paths):  # Gitea and Forgejo then ignore .github/
        paths = [path for path in paths if not path.startswith(github_folder)]
    return [path for path in paths if path.endswith((".yml", ".yaml"))]


def _predict(repo: Repository, commit: str, path: str, pull: TaskPull) -> Verdict:
    try:
        source = with_lf(decode(repo.read(commit, path) or b"", path))
        if path == gitlab.FILE:
            return ci_gitlab.predict(parse(gitlab.without_tags(source), path), pull)
        return ci_actions.predict(parse(source, path), pull)
    except (BadInput, re.error):  # the forge may understand a file that crewline can't
        return Verdict(Start.STARTS)
