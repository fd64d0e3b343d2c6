description: Drafts .ai/rules/ from the codebase, for you to approve. TEXT may say what to look at.
steps:
  - id: rules
    agent: rules-writer
    prompt: "Draft the project's rules in .ai/rules/, from its code.\n\n{% if input %}{{ input }}{% endif %}"
    until: [{agent: doc-reviewer}, {approve: "Adopt these rules?\n\n{{ result.summary }}"}]
