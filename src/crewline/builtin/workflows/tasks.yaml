description: Builds a ready task list. TEXT is a folder or a file of tasks.
steps:
  - id: build
    tasks: "{{ input }}"
    each:
      - id: tests
        if: task.tdd
        agent: test-developer
        prompt: The code doesn't exist yet. Turn the criteria into tests that fail until it does.
        until: [red]
      - id: code
        agent: developer
        prompt: "{% if task.tdd %}This task's tests are written. Make them pass, and don't change them.{% endif %}"
        until: [proof, reviews]
    mend: developer
