"""The manual as a whole: it builds, its links lead somewhere, and it stays short."""

import re
import subprocess
import sys
from urllib.parse import unquote, urlsplit

from docs.pages import TOP, anchors, links

MOST_WORDS = 19_000
MANUAL = sorted((TOP / "docs").rglob("*.md"))
# Prompts, workflows and the proof's cases name the files of a user's project.
NOT_ABOUT_OUR_MANUAL = ("src/crewline/builtin/", "bench/proof_cases/", "docs/adr/", "docs/specs/")


def test_the_site_builds_with_no_warning_and_loads_nothing_from_another_host(tmp_path):
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", tmp_path]
    built = subprocess.run(command, cwd=TOP, capture_output=True, text=True)
    assert built.returncode == 0, built.stderr
    page = (tmp_path / "tutorial.html").read_text(encoding="utf-8")
    loaded = re.findall(r'<(?:link|script|img)\b[^>]*\b(?:src|href)="([^"]*)"', page)
    assert "site.css" in loaded
    assert [address for address in loaded if urlsplit(address).netloc] == []


def leads_somewhere(target, start):
    """`start` is the file that a bare anchor refers to. Paths are relative to its folder."""
    address = urlsplit(target)
    file = start.parent / unquote(address.path) if address.path else start
    if address.fragment and file.suffix == ".md" and file.exists():
        return unquote(address.fragment) in anchors(file)
    return file.exists()


def test_every_relative_link_works_on_github():
    pages = [TOP / "README.md", TOP / "CONTRIBUTING.md", *(TOP / "bench").glob("*.md"), *MANUAL]
    relative = [(page, link) for page in pages for link in links(page) if not urlsplit(link).scheme]
    broken = [
        f"{page.relative_to(TOP)}: {link}" for page, link in relative if not leads_somewhere(link, page)
    ]
    assert relative and not broken, "\n".join(broken)


def test_every_page_that_the_code_names_exists():
    folders = ("src", "scripts", "bench", "examples", "schemas")
    named = [
        (file.relative_to(TOP).as_posix(), page)
        for folder in folders
        for file in (TOP / folder).rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
        for page in re.findall(r"\bdocs/[\w/-]+\.md(?:#[\w-]+)?", file.read_text("utf-8", errors="replace"))
    ]
    missing = [
        f"{file}: {page}"
        for file, page in named
        if not file.startswith(NOT_ABOUT_OUR_MANUAL)
        and not page.startswith(NOT_ABOUT_OUR_MANUAL)
        and not leads_somewhere(page, TOP / "README.md")
    ]
    assert named and not missing, "\n".join(missing)


def test_the_written_pages_stay_short():
    texts = {page.relative_to(TOP): page.read_text(encoding="utf-8") for page in [TOP / "README.md", *MANUAL]}
    words = {page: len(text.split()) for page, text in texts.items() if not text.startswith("<!-- Generated")}
    assert sum(words.values()) <= MOST_WORDS, "\n".join(f"{count:6} {page}" for page, count in words.items())
