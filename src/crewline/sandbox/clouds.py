"""Each cloud's credentials, and which backends need them. All other jobs have them hidden."""

import contextlib
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from crewline.model.settings import BackendKind, BackendSettings
from crewline.sandbox.places import place


@dataclass(frozen=True)
class Cloud:
    prefix: str
    """A regex. A backend uses this cloud if its `env` sets a variable whose name starts with a match."""
    variables: str
    """A regex for the variables that contain a credential or point to one."""
    files: tuple[str, ...]
    switches: tuple[str, ...] = ()
    """Variables that send an agent CLI to this cloud."""
    provider: str = ""
    """A regex for the cloud's name, as it appears in a model's name or in a CLI's settings."""


CLOUDS = (
    Cloud(
        "AWS_",
        r"AWS_(ACCESS_KEY(_ID)?|SECRET_(ACCESS_)?KEY|SE(SSION|CURITY)_TOKEN|(DEFAULT_)?PROFILE|ROLE_ARN"
        r"|CONTAINER_\w+|(WEB_IDENTITY_TOKEN|SHARED_CREDENTIALS|CONFIG)_FILE)",
        (
            *("$HOME/.aws", "$HOME/.s3cfg", "$AWS_SHARED_CREDENTIALS_FILE", "$AWS_CONFIG_FILE"),
            *("$AWS_WEB_IDENTITY_TOKEN_FILE", "$AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"),
        ),
        ("CLAUDE_CODE_USE_BEDROCK",),
        "bedrock",
    ),
    Cloud(
        "GOOGLE_(CLOUD|APPLICATION)_|CLOUDSDK_",
        r"GOOGLE_((APPLICATION_)?CREDENTIALS(_JSON)?|OAUTH_ACCESS_TOKEN|CLOUD_KEYFILE_JSON|GHA_CREDS_PATH)"
        r"|CLOUDSDK_(CONFIG|AUTH_\w+)|GCLOUD_KEYFILE_JSON",
        (
            *("$HOME/.config/gcloud", "$CLOUDSDK_CONFIG", "$HOME/.boto", "$HOME/.gsutil"),
            *("$GOOGLE_APPLICATION_CREDENTIALS", "$CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE"),
        ),
        ("CLAUDE_CODE_USE_VERTEX", "GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_GENAI_USE_GCA"),
        "vertex|google-cloud",
    ),
    Cloud(
        "AZURE_",
        r"(AZURE|ARM)_(CLIENT_(SECRET|CERTIFICATE\w*)|PASSWORD|FEDERATED_TOKEN_FILE|CONFIG_DIR|OIDC_TOKEN"
        r"|ACCESS_KEY|STORAGE_(KEY|SAS_TOKEN|CONNECTION_STRING))|(IDENTITY_HEADER|MSI_SECRET)",
        (
            "$HOME/.azure",
            "$AZURE_CONFIG_DIR",
            "$AZURE_FEDERATED_TOKEN_FILE",
            "$AZURE_CLIENT_CERTIFICATE_PATH",
        ),
        ("CLAUDE_CODE_USE_FOUNDRY",),
        "azure|foundry",
    ),
    Cloud(
        "KUBE",
        r"KUBECONFIG|KUBE_TOKEN",
        ("$HOME/.kube", "$KUBECONFIG", "/var/run/secrets/kubernetes.io"),
    ),
    Cloud("OCI_", r"OCI_CLI_(KEY_\w+|CONFIG_FILE)", ("$HOME/.oci", "$OCI_CLI_CONFIG_FILE")),
    Cloud("DIGITALOCEAN_", r"DIGITALOCEAN_(ACCESS_)?TOKEN", ("$XDG_CONFIG_HOME/doctl",)),
    Cloud("HCLOUD_", r"HCLOUD_TOKEN", ("$XDG_CONFIG_HOME/hcloud",)),
    Cloud("FLY_", r"FLY_(API|ACCESS)_TOKEN", ("$HOME/.fly/config.yml",)),
    Cloud("VAULT_", r"VAULT_TOKEN", ("$HOME/.vault-token",)),
    Cloud("TF_", r"TF_TOKEN_\w+|TFE_TOKEN", ("$HOME/.terraform.d/credentials.tfrc.json",)),
    Cloud("PULUMI_", r"PULUMI_ACCESS_TOKEN", ("$HOME/.pulumi/credentials.json",)),
)
# Where the user tells each CLI its provider. A project's own files don't count, since agents write those.
_SETTINGS = {
    BackendKind.CLAUDE: ("$CLAUDE_CONFIG_DIR/settings.json",),
    BackendKind.CODEX: ("$CODEX_HOME/config.toml",),
    BackendKind.OPENCODE: (
        *("$XDG_CONFIG_HOME/opencode/opencode.json", "$XDG_CONFIG_HOME/opencode/opencode.jsonc"),
        "$OPENCODE_CONFIG",
    ),
    BackendKind.ACP: ("$HOME/.gemini/settings.json",),
}
_CHOICE = r"""\b(?:model|model_provider|selectedType)"?\s*[:=]\s*["']([^"'\n]+)"""
_SWITCH = r'"(\w+_USE_\w+)"\s*:\s*"?(\w+)'


def unused(backend: BackendSettings, model: str | None, env: Mapping[str, str]) -> list[Cloud]:
    """The clouds that a backend does not use, judging by its `env`, its model and its CLI's settings."""
    settings = "\n".join(
        [*_read(_SETTINGS.get(backend.kind, ()), env), env.get("OPENCODE_CONFIG_CONTENT", "")]
    )
    providers = " ".join([model or backend.model or "", *re.findall(_CHOICE, settings)])
    switches = dict(re.findall(_SWITCH, settings))
    if backend.kind in (BackendKind.CLAUDE, BackendKind.ACP, BackendKind.COMMAND):
        switches = {**env, **switches}
    named = [name for name, value in backend.env.items() if value]

    def is_used(cloud: Cloud) -> bool:
        return (
            any(re.match(cloud.prefix, name) for name in named)
            or any(switches.get(name, "").lower() not in ("", "0", "false") for name in cloud.switches)
            or bool(cloud.provider and re.search(cloud.provider, providers, re.IGNORECASE))
        )

    return [cloud for cloud in CLOUDS if not is_used(cloud)]


def without(clouds: Iterable[Cloud], env: Mapping[str, str], kept: Iterable[str] = ()) -> dict[str, str]:
    """`env` without these clouds' credentials, except for the variables named in `kept`."""
    pattern, kept = re.compile("|".join(cloud.variables for cloud in clouds)), set(kept)
    return {name: value for name, value in env.items() if name in kept or not pattern.fullmatch(name)}


def files(clouds: Iterable[Cloud], env: Mapping[str, str]) -> Iterator[Path]:
    """The paths of these clouds' credential files."""
    for path in (path for cloud in clouds for path in cloud.files):
        if path == "$KUBECONFIG":  # a list
            yield from (Path(each) for each in env.get("KUBECONFIG", "").split(":") if each.startswith("/"))
        elif not path.startswith("$"):
            yield Path(path)
        elif found := place(path, env):
            yield found


def _read(paths: Iterable[str], env: Mapping[str, str]) -> Iterator[str]:
    for path in paths:
        if found := place(path, env):
            with contextlib.suppress(OSError):
                yield found.read_text(errors="replace")
