# `mkdocs serve` shows the manual as a site, and `mkdocs build` writes it to site/.
site_name: crewline
site_description: Turns a sentence or a task list into a checked git branch, with the coding agents that you already use.
strict: true
use_directory_urls: false  # so that links work when the site is opened from disk
extra_css: [site.css]

theme:
  name: readthedocs
  highlightjs: false  # it would be loaded from another host

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Home: index.md
  - Tutorial: tutorial.md
  - Troubleshooting: troubleshooting.md
  - Guides:
      - guides/task-list.md
      - guides/stuck-task.md
      - guides/moved-main.md
      - guides/monorepo.md
      - guides/proof-in-ci.md
      - guides/spending-less.md
      - guides/board.md
      - guides/own-crew.md
  - Reference:
      - Commands: reference/commands.md
      - Settings: reference/settings.md
      - Task files: reference/task-files.md
      - Roles: reference/roles.md
      - Workflows: reference/workflows.md
      - JSON: reference/json.md
      - Testing a crew: reference/testing.md
      - Backends: reference/backends.md
      - Forges: reference/forges.md
      - Other tools' task lists: reference/task-lists.md
      - Other coding tools: reference/other-tools.md
      - Workers: reference/workers.md
  - How it works:
      - Runs: how-it-works/runs.md
      - The proof: how-it-works/proof.md
      - Security: how-it-works/security.md
      - Architecture: how-it-works/architecture.md
      - Performance: performance.md
      - Glossary: glossary.md
