"""Points each CLI at the scripted model, with a dummy key, no retries and no other traffic."""

import json
from collections.abc import Callable
from pathlib import Path

_KEY = "scripted-dummy-key"
_GEMINI_MODEL = "gemini-scripted"
_CODEX_CONFIG = """\
model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
features.apps = false
features.plugins = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
wire_api = "responses"
env_key = "SCRIPTED_MODEL_KEY"
request_max_retries = 0
stream_max_retries = 0
"""


def environment(kind: str, url: str, home: Path) -> dict[str, str]:
    if kind not in _CLIS:
        raise ValueError(f'The scripted model serves {", ".join(_CLIS)}, but not "{kind}".')
    home.mkdir(parents=True, exist_ok=True)
    return {
        "HOME": str(home),
        "USERPROFILE": str(home),
        # Inherited values would lead back to the real log-in.
        **{f"XDG_{name.upper()}_HOME": str(home / name) for name in ("cache", "config", "data", "state")},
        **dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1"),
        **_CLIS[kind](url, home),
    }


def _claude(url: str, home: Path) -> dict[str, str]:
    # If inherited, any of these would override the address or the key.
    others = ("ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")
    clouds = (f"CLAUDE_CODE_USE_{cloud}" for cloud in ("BEDROCK", "FOUNDRY", "VERTEX"))
    return {
        **dict.fromkeys((*others, *clouds), ""),
        "ANTHROPIC_API_KEY": _KEY,
        "ANTHROPIC_BASE_URL": url,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_MAX_RETRIES": "0",
        "CLAUDE_CONFIG_DIR": str(home / ".claude"),
        "DISABLE_AUTOUPDATER": "1",
    }


def _codex(url: str, home: Path) -> dict[str, str]:
    config = home / ".codex" / "config.toml"
    if config.exists() and "SCRIPTED_MODEL_KEY" not in config.read_text(encoding="utf-8"):
        raise ValueError(f"{config} contains real settings. Pass a throwaway folder as `home`.")
    config.parent.mkdir(exist_ok=True)
    config.write_text(_CODEX_CONFIG.format(url=url), encoding="utf-8")
    return {"CODEX_HOME": str(config.parent), "SCRIPTED_MODEL_KEY": _KEY}


def _opencode(url: str, home: Path) -> dict[str, str]:
    model = {"limit": {"context": 200_000, "output": 8000}, "cost": {"input": 3, "output": 15}}
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": _KEY},
        "models": {"scripted": model},
    }
    config = {
        "model": "scripted/scripted",
        "enabled_providers": ["scripted"],
        "provider": {"scripted": provider},
        "share": "disabled",
    }
    extras = ("AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "MODELS_FETCH")
    return {
        "OPENCODE_CONFIG_CONTENT": json.dumps(config),
        **{f"OPENCODE_DISABLE_{extra}": "1" for extra in extras},
        "npm_config_offline": "true",  # OpenCode tries to install its plug-in kit at every start.
    }


def _gemini(url: str, home: Path) -> dict[str, str]:
    file = home / ".gemini" / "settings.json"
    if file.exists() and _GEMINI_MODEL not in file.read_text(encoding="utf-8"):
        raise ValueError(f"{file} contains real settings. Pass a throwaway folder as `home`.")
    settings = {
        "model": {"name": _GEMINI_MODEL},  # Otherwise it first asks a small model which one to use.
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False, "maxAttempts": 1},
    }
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps(settings), encoding="utf-8")
    return {"GEMINI_CLI_HOME": str(home), "GEMINI_API_KEY": _KEY, "GOOGLE_GEMINI_BASE_URL": url}


def _api(url: str, home: Path) -> dict[str, str]:
    return {
        **dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY"), _KEY),
        "OPENAI_BASE_URL": f"{url}/v1",
        "ANTHROPIC_BASE_URL": url,
    }


_CLIS: dict[str, Callable[[str, Path], dict[str, str]]] = {
    "claude": _claude,
    "codex": _codex,
    "opencode": _opencode,
    "gemini": _gemini,
    "api": _api,
}
