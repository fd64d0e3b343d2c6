description: Cuts a spec into tasks and has you approve them. TEXT is the spec, or a file.
reads_file: true
inputs:
  criteria: {type: list, default: [], description: "The spec's criteria, if it has no heading that names them."}
  save: {type: boolean, default: true, description: Commit a task file for each task to the run's branch.}
vars:
  tasks: tasks
steps:
  - id: plan
    agent: planner
    prompt: |
      Plan this spec:

      {{ input | fenced }}
      {% if inputs.criteria %}

      Its criteria, by the numbers that `covers` uses:
      {% for criterion in inputs.criteria %}
      {{ loop.index }}. {{ criterion }}
      {% endfor %}
      {% endif %}
    until:
      - covers: "{{ inputs.criteria or input }}"
      - approve: "# The plan\n\n{{ result.text }}"
  - id: files
    if: inputs.save
    for_each: "{{ steps.plan.tasks }}"
    steps:
      - id: file
        write: "{{ vars.tasks }}/{{ index }}-{{ item.id | slug }}.md"
        text: |
          ---
          {% for key in ["id", "title", "depends_on", "mode", "tier", "verify", "edits_tests"] if item[key] %}
          {{ key }}: {{ item[key] | json }}
          {% endfor %}
          ---
          {{ item.body }}

          ## Acceptance criteria
          {% for criterion in item.criteria or item.serves %}
          - [ ] {{ criterion }}
          {% endfor %}
output:
  tasks: "{{ steps.plan.tasks }}"
  text: "{{ steps.plan.text }}"
