description: Has a role answer a question, and changes nothing. `crewline ask` picks the roles. TEXT is the question.
steps:
  - id: answer
    agent: researcher
    prompt: |
      A person asks you this directly. There is no task, and you can't change any file. Answer from your role's
      point of view, as a report in Markdown, whatever form of result your role usually gives.

      {{ input }}
