description: Reviews a whole branch against a spec, and mends what is found. TEXT is the spec, or a file.
reads_file: true
inputs:
  since: {default: "", description: "The commit to compare with. By default, the default branch."}
steps:
  - id: review
    agent: developer
    check_first: true
    prompt: |
      The branch is built, and as a whole it is meant to deliver all of the spec below. The only work left is to
      mend what its review finds, so a mend need not deliver what the branch already does.

      {{ input | fenced }}
    until:
      - {agent: branch-reviewer, since: "{{ inputs.since }}"}
      - reviews
