"""Composer."""

from crewline.crew.detect.findings import JUNIT, Findings
from crewline.crew.detect.project import ProjectFiles, Table

MANIFESTS = ("composer.json",)
_LINTERS = (
    # gate, package, its settings files, command, fix
    ("format", "laravel/pint", ("pint.json",), "pint --test", "pint"),
    (
        "format",
        "friendsofphp/php-cs-fixer",
        (".php-cs-fixer.php", ".php-cs-fixer.dist.php"),
        "php-cs-fixer fix --dry-run --diff --using-cache=no",
        "php-cs-fixer fix --using-cache=no",
    ),
    (
        "lint",
        "squizlabs/php_codesniffer",
        ("phpcs.xml", "phpcs.xml.dist", ".phpcs.xml.dist"),
        "phpcs",
        "phpcbf",
    ),
    (
        "types",
        "phpstan/phpstan",
        ("phpstan.neon", "phpstan.neon.dist", "phpstan.dist.neon"),
        "phpstan analyse --no-progress",
        None,
    ),
)


def detect(project: ProjectFiles) -> Findings | None:
    if not project.first("composer.json"):
        return None
    manifest = project.json("composer.json")
    packages = manifest.at("require").names + manifest.at("require-dev").names
    tools = manifest.at("config", "bin-dir").text.rstrip("/") or "vendor/bin"
    found = Findings("composer.json", setup=["composer install --no-interaction --no-progress"])
    sources = manifest.at("repositories")
    sources_list = (
        [Table(each) for each in sources.value] if isinstance(sources.value, list) else sources.values
    )
    found.needs = [
        each.at("url").text.split("*")[0] or "." for each in sources_list if each.at("type").text == "path"
    ]
    for name, package, configs, run, fix in _LINTERS:
        if package in packages and (config := project.first(*configs)):
            found.add_gate(name, f"{tools}/{run}", config, fix=fix and f"{tools}/{fix}")

    config = project.first("phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml")
    if "pestphp/pest" in packages:
        found.add_gate("test", f"{tools}/pest --log-junit {JUNIT}", "composer.json")
    elif "phpunit/phpunit" in packages:
        folder = "" if config else " tests"
        found.add_gate("test", f"{tools}/phpunit --log-junit {JUNIT}{folder}", config or "composer.json")
    elif manifest.at("scripts", "test"):
        found.add_gate("test", "composer run-script test", "composer.json")
    # A tested project's inner packages are only split off for release. Their tests run from here.
    if any(gate.is_test for gate, _ in found.gates):
        found.covered_folders = project.tree.folders_with("composer.json")
    return found
