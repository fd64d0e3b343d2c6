"""Go modules."""

from crewline.crew.detect.project import COVERAGE, Found, ProjectFiles


def detect(project: ProjectFiles) -> Found | None:
    if not project.first("go.mod"):
        return None
    found = Found("go.mod")
    if not project.first("vendor/modules.txt"):
        found.setup.append("go mod download")
    if config := project.first(".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json"):
        found.gate("lint", "golangci-lint run", config, fix="golangci-lint run --fix")
    coverage = f" -coverpkg=./... -coverprofile={COVERAGE}" if project.with_coverage else ""
    found.gate("test", f"go test{coverage} ./...", "go.mod")
    return found
