description: Brings the lasting docs up to date with a change. TEXT is its spec, or a file.
reads_file: true
protect: [CONTEXT.md, CONTEXT-MAP.md, /docs/adr/]
steps:
  - id: docs
    agent: documenter
    prompt: |
      This has been built. Bring the lasting docs up to date, as far as their readers need it:

      {{ input | fenced }}
    until:
      - agent: doc-reviewer
