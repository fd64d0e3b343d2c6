description: >-
  Builds a feature in stages, each checked by a second role and approved by you. TEXT is the idea, or a file.
  With --set epic=true it is an epic, and each of its stages becomes a feature.
reads_file: true
inputs:
  epic: {type: boolean, default: false, description: TEXT is an epic.}
  name: {default: "", description: "The folder's name. By default, the first words of TEXT."}
steps:
  - id: epic
    if: inputs.epic
    workflow: epic
    with: {name: "{{ inputs.name }}"}
  - id: stages
    if: inputs.epic
    for_each: "{{ steps.epic.stages }}"
    steps:
      - id: feature
        workflow: staged-feature
        input: |
          {{ item.title }}

          {{ item.body }}
          {% for criterion in item.criteria %}
          - {{ criterion }}
          {% endfor %}

          That is stage {{ index }} of this epic. Other features build the rest of it:

          {{ steps.epic.text }}
        with: {name: "{{ index }} {{ item.title or item.id }}"}
  - id: feature
    if: not inputs.epic
    workflow: staged-feature
    with: {name: "{{ inputs.name }}"}
