"""The `api` backend's agent: a process that works on one prompt, and prints one JSON event per line.

It has no web tools, and never shortens a long conversation. Prices come from genai-prices: a model that is
not listed there has no cost, so no cost limit or budget counts it.
"""

import asyncio
import os
import sys
import time
from pathlib import Path

import pydantic_ai
from pydantic_ai import Agent, ModelResponse, UsageLimits, exceptions

from crewline.backends.api_input import ApiAgentInput
from crewline.backends.api_tools import Tools
from crewline.backends.events import emit
from crewline.backends.results import last_object
from crewline.model.calls import FailureKind

MAX_TURNS = 200
_MAX_BAD_CALLS = 3
_HEARTBEAT_S = 1
# The first matching class decides. None means that the error's status and message decide.
_FAILURE_KINDS: dict[type[Exception], FailureKind | None] = {
    exceptions.ModelContextWindowExceededError: FailureKind.CONTEXT_OVERFLOW,
    exceptions.ModelHTTPError: None,
    exceptions.ModelConnectionError: FailureKind.TRANSIENT,
    exceptions.UnexpectedModelBehavior: FailureKind.INVALID_RESULT,
    exceptions.UserError: FailureKind.CONFIGURATION,
    ImportError: FailureKind.CONFIGURATION,  # a provider whose package is not installed
    exceptions.ModelAPIError: None,
}


class _StopCall(Exception):
    def __init__(self, kind: FailureKind, message: str) -> None:
        super().__init__(message)
        self.kind = kind


def _model(name: str) -> str:
    # Local servers speak Chat Completions, and few of them the Responses API.
    if name.startswith("openai:") and os.environ.get("OPENAI_BASE_URL"):
        return name.replace("openai:", "openai-chat:", 1)
    return name


async def _converse(agent_input: ApiAgentInput) -> str:
    agent = Agent(
        _model(agent_input.model),
        instructions=agent_input.instructions,
        tools=Tools(agent_input, Path.cwd()).granted(),
        retries=_MAX_BAD_CALLS,
        model_settings={
            "cache": agent_input.model.startswith("anthropic:")
        },  # Anthropic caches only when asked.
    )
    text, next_heartbeat = "", 0.0
    async with agent.iter(agent_input.prompt, usage_limits=UsageLimits(request_limit=None)) as run:
        async for node in run:
            if Agent.is_model_request_node(node):
                _check_limits(agent_input, run.usage.requests, float(run.usage.cost or 0))
                emit("request")
                async with node.stream(run.ctx) as stream:
                    async for _ in stream:
                        # Tells the idle limit that a slow model is still answering.
                        if time.monotonic() > next_heartbeat:
                            next_heartbeat = time.monotonic() + _HEARTBEAT_S
                            emit("pulse")
            elif Agent.is_call_tools_node(node):
                text = _report(node.model_response)
    return text


def _check_limits(agent_input: ApiAgentInput, turns: int, cost_usd: float) -> None:
    if agent_input.max_cost_usd is not None and cost_usd >= agent_input.max_cost_usd:
        raise _StopCall(FailureKind.COST_LIMIT, "The agent stopped at the role's cost limit, max_cost_usd.")
    if turns >= MAX_TURNS:
        raise _StopCall(FailureKind.TIMEOUT, f"The model had not finished after {MAX_TURNS} turns.")


def _report(response: ModelResponse) -> str:
    usage, text = response.usage, response.text or ""
    cost = None if usage.cost is None else float(usage.cost)
    emit("reply", text=text, input=usage.input_tokens, output=usage.output_tokens, cost=cost)
    if response.finish_reason == "length" and not response.tool_calls:
        raise _StopCall(FailureKind.INVALID_RESULT, "The reply was cut off at the model's output limit.")
    for call in response.tool_calls:
        emit("tool", name=call.tool_name, arguments=call.args_as_dict())
    return text


def main() -> int:
    pydantic_ai.BANNER_ENABLED = False
    agent_input = ApiAgentInput.model_validate_json(Path(sys.argv[1]).read_bytes())
    try:
        text = asyncio.run(_converse(agent_input))
    except _StopCall as stop:
        emit("error", kind=stop.kind, message=str(stop))
    except tuple(_FAILURE_KINDS) as error:
        emit(
            "error",
            kind=next(kind for cause, kind in _FAILURE_KINDS.items() if isinstance(error, cause)),
            message=str(error),
            status=getattr(error, "status_code", None),
            retry_after=getattr(error, "retry_after", None),
        )
    else:
        emit("end")
        return 0 if last_object(text) else 1  # Under --watch, the exit code is all that is read.
    return 1


if __name__ == "__main__":
    sys.exit(main())
