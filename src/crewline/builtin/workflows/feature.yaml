description: Takes an idea through interview, spec, plan, code, review and docs. TEXT is the idea, or a file.
reads_file: true
steps:
  - id: interview
    workflow: interview
  - id: spec
    workflow: spec
    input: |
      {{ input }}

      What the interview settled:

      {{ steps.interview.text }}
    with: {save: false}
  - id: plan
    workflow: plan
    input: "{{ steps.spec.text }}"
    with: {criteria: "{{ steps.spec.criteria }}", save: false}
  - id: build
    tasks: "{{ steps.plan.tasks }}"
    each:
      - id: tests
        if: task.tdd
        agent: test-developer
        prompt: |
          The code doesn't exist yet. Turn this task's criteria into tests that fail until it does.
          The spec is background: other tasks test the rest.

          {{ steps.spec.text | fenced }}
        until: [red]
      - id: code
        agent: developer
        prompt: |
          {% if task.tdd %}
          This task's tests are written. Make them pass, and don't change them.
          {% endif %}
          Build the task below, which is one part of this feature. The spec is background: other tasks build the rest.

          {{ steps.spec.text | fenced }}
        until: [proof, reviews]
  - id: finish
    workflow: finish
    input: "{{ steps.spec.text }}"
