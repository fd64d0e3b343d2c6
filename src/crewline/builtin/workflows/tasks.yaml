description: Builds a ready task list. TEXT is a folder or a file of tasks.
steps:
  - id: build
    tasks: "{{ input }}"
    each:
      - id: code
        agent: developer
        until: [proof, reviews]
    mend: developer
