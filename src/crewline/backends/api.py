"""The backend for a hosted or local model with no CLI. It starts crewline's own small agent, `api_agent`."""

import re
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

from crewline.backends.api_input import ApiAgentInput
from crewline.backends.events import EventStream, display_lines, display_tool_call
from crewline.backends.failures import misconfigured, provider_failure
from crewline.backends.grants import grant
from crewline.backends.instructions import gather_instructions
from crewline.backends.limits import from_now
from crewline.backends.loose_json import LooseJson
from crewline.backends.programs import own_program
from crewline.backends.protocol import Launch
from crewline.backends.results import amount
from crewline.model.calls import Failure, FailureKind
from crewline.model.errors import BadInput, missing_extra
from crewline.model.jobs import AgentJob
from crewline.model.secrets import is_secret_name
from crewline.model.settings import BackendSettings
from crewline.model.text import storable
from crewline.workspace.environment import is_withheld

_MODEL = re.compile(r"[a-z][\w-]*:\S+")
_EXTRA_MODULES = ("pydantic_ai", "genai_prices", "openai", "anthropic")


class ApiBackend:
    litter: tuple[str, ...] = ()
    reports_cost = True

    def check(self, settings: BackendSettings, env: Mapping[str, str]) -> list[str]:
        if not all(map(find_spec, _EXTRA_MODULES)):
            raise BadInput(missing_extra("The `api` backend", "api"))
        if settings.model and not self.knows(settings.model):
            raise BadInput(
                f'the model "{settings.model}" names no provider. Write it as PROVIDER:NAME. '
                "For a server that speaks "
                f'OpenAI\'s API, write "openai:{settings.model}".'
            )
        return []

    def knows(self, model: str) -> bool:
        return _MODEL.fullmatch(model) is not None

    def launch(
        self, job: AgentJob, prompt: str, workspace: Path, out: Path, env: Mapping[str, str]
    ) -> Launch:
        notes = gather_instructions(workspace, out)
        agent_input = ApiAgentInput(
            model=job.model or job.backend.model or "",
            prompt=storable(prompt),
            instructions=notes.read_text(encoding="utf-8") if notes else None,
            grant=grant(job),
            withheld=[
                name
                for name in env
                if is_withheld(name, for_agent=False) or (name in job.backend.env and is_secret_name(name))
            ],
            command_timeout_s=job.limits.gate_timeout_s,
            max_cost_usd=job.max_cost_usd,
        )
        file = out / "input.json"
        file.write_text(agent_input.model_dump_json(), encoding="utf-8")
        return Launch([*own_program("api_agent"), str(file)], env, "")

    def stream(self, job: AgentJob, out: Path) -> "ApiStream":
        return ApiStream()


class ApiStream(EventStream):
    name = "The api agent"
    log_in_advice = "Set a valid key for the model's provider, such as OPENAI_API_KEY or ANTHROPIC_API_KEY."

    def __init__(self) -> None:
        super().__init__()
        self.tool_open = False

    def read(self, event: LooseJson) -> list[str]:
        match event["type"].text:
            case "reply":
                self.spend(event["input"].count, event["output"].count, amount(event["cost"].value))
                self.text = event["text"].text
                return display_lines(self.text)
            case "tool":
                self.tool_open = True
                return display_tool_call(event["name"].text, event["arguments"])
            case "request":
                self.tool_open = False
            case "end":
                self.complete = True
            case "error":
                self.error = self._failure(event)
                return display_lines(self.error.message)
        return []

    def _failure(self, event: LooseJson) -> Failure:
        kind, message = event["kind"].text, event["message"].text[:2000]
        if kind == FailureKind.CONFIGURATION:
            return misconfigured(message, "Check the backend's `model` and `env` in .ai/crewline.yaml.")
        if kind in list(FailureKind):
            return Failure(kind=FailureKind(kind), message=message)
        wait = amount(event["retry_after"].value)
        return provider_failure(
            message, self.log_in_advice, event["status"].count or None, from_now(wait) if wait else None
        )
