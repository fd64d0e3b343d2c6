description: Summarises an epic and cuts it into stages, a file each. TEXT is the goal, or a file.
reads_file: true
inputs:
  name: {default: "", description: "The folder's name. By default, the first words of TEXT."}
vars:
  backlog: Doc/Backlog
steps:
  - id: summary
    agent: epic-writer
    prompt: "Summarise this epic:\n\n{{ input | fenced }}\n\nFollow this template:\n\n{{ templates.epic | fenced }}"
    save: "{{ vars.backlog }}/{{ run.date[:4] }}/{{ (inputs.name or input) | slug }}/EpicSummary.md"
    until: [{agent: doc-reviewer}, {approve: "{{ result.text }}"}]
  - id: stages
    agent: epic-planner
    prompt: |
      Cut this epic into stages:

      {{ steps.summary.text | fenced }}

      The person's own words are background. Where they differ, the approved summary above wins.

      {{ input | fenced }}
    until: [{agent: doc-reviewer}, {approve: "# The stages\n\n{{ result.text }}"}]
  - id: files
    for_each: "{{ steps.stages.tasks }}"
    steps:
      - id: file
        write: "{{ steps.summary.path | replace('EpicSummary', 'Stage' ~ index) }}"
        text: |
          # {{ item.title or item.id }}

          {{ item.body }}

          {% for criterion in item.criteria %}
          - {{ criterion }}
          {% endfor %}
output:
  text: "{{ steps.summary.text }}"
  stages: "{{ steps.stages.tasks }}"
