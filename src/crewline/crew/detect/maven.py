"""Maven."""

from crewline.crew.detect.project import Found, ProjectFiles


def detect(project: ProjectFiles) -> Found | None:
    if not project.first("pom.xml"):
        return None
    pom = project.text("pom.xml")
    mvn = "./mvnw -B -q" if project.first("mvnw") else "mvn -B -q"
    found = Found("pom.xml")  # no set-up: Maven fetches what it needs as it builds
    if "spotless-maven-plugin" in pom:
        found.gate("format", f"{mvn} spotless:check", "pom.xml", fix=f"{mvn} spotless:apply")
    if "maven-checkstyle-plugin" in pom:
        found.gate("lint", f"{mvn} checkstyle:check", "pom.xml")
    found.gate("test", f"{mvn} test", "pom.xml")
    return found
