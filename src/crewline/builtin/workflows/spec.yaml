description: Writes a spec and has you approve it. TEXT is the idea with what is decided, or a file.
reads_file: true
inputs:
  save: {type: boolean, default: true, description: Commit the spec to the run's branch.}
vars:
  specs: docs/specs
protect: [CONTEXT.md, CONTEXT-MAP.md, /docs/adr/]
steps:
  - id: spec
    agent: spec-writer
    prompt: |
      Write the spec for this:

      {{ input | fenced }}

      Follow this template:

      {{ templates.spec | fenced }}
    save: "{% if inputs.save %}{{ vars.specs }}/{{ input | slug }}.md{% endif %}"
    until:
      - criteria
      - max_lines: 120
      - agent: doc-reviewer
      - approve: |
          {{ result.text }}
          {% for criterion in result.criteria if criterion not in result.text %}
          - Criterion: {{ criterion }}
          {% endfor %}
