description: >-
  `feature` on the forge: the spec and its tasks are issues, and each task is a pull request. TEXT is the idea, a
  file, or the number of a spec that people wrote, such as '#12'.
reads_file: true
pull_request: open
steps:
  - id: interview
    if: input is not forge_number
    workflow: interview
  - id: spec
    if: input is not forge_number
    workflow: spec
    input: |
      {{ input }}

      What the interview settled:

      {{ steps.interview.text }}
    with: {save: false}
  - id: plan
    if: input is not forge_number
    workflow: plan
    input: "{{ steps.spec.text }}"
    with: {criteria: "{{ steps.spec.criteria }}", save: false}
  - id: filed
    if: input is not forge_number
    to_forge: "{{ steps.plan.tasks }}"
    spec: "{{ steps.spec.text }}"
  - id: given
    if: input is forge_number
    from_forge: "{{ input }}"
  - id: build
    tasks: "{{ (steps.given or steps.filed).tasks }}"
    land: pull_request
    each:
      - id: tests
        if: task.tdd
        agent: test-developer
        prompt: |
          The code doesn't exist yet. Turn this task's criteria into tests that fail until it does.
          The spec is background: other tasks test the rest.

          {{ (steps.given or steps.filed).text | fenced }}
        until: [red]
      - id: code
        agent: developer
        prompt: |
          {% if task.tdd %}
          This task's tests are written. Make them pass, and don't change them.
          {% endif %}
          Build the task below, which is one part of this feature. The spec is background: other tasks build the rest.

          {{ (steps.given or steps.filed).text | fenced }}
        until: [proof, reviews]
  - id: finish
    workflow: finish
    input: |
      {{ (steps.given or steps.filed).text }}

      Only these tasks were in this run. What other issues deliver is not missing:
      {% for each in steps.build.tasks if each.commit %}
      - {{ (steps.given or steps.filed).tasks | selectattr("id", "eq", each.task) | map(attribute="title") | join }}
      {% endfor %}
