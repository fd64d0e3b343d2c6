description: Asks you, one at a time, what an idea leaves open. TEXT is the idea, or a file.
reads_file: true
steps:
  - id: interview
    agent: interviewer
    prompt: |
      The idea:

      {{ input | fenced }}
