description: Drafts .ai/rules/ from the codebase, for you to approve. TEXT may say what to look at.
steps:
  - id: rules
    agent: rules-writer
    prompt: "{{ input }}"
    until: [{agent: doc-reviewer}, {approve: "Adopt these rules?\n\n{{ result.summary }}"}]
