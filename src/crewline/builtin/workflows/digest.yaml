description: Researches some topics, drafts a digest, and publishes it once you approve. TEXT is its subject.
purpose: An example of a workflow with no code. Eject it, and put your own commands in its effects.
success: One approved digest, with a source for each claim, is published and listed once.
budget_usd: 10
deadline_s: 604800
inputs:
  topics: {type: list, default: [What is new, What needs attention], description: Each is researched apart.}
  folder: {default: ~/digests, description: Where it is published.}
steps:
  - id: collect
    for_each: "{{ inputs.topics }}"
    at_once: 4
    steps:
      - id: notes
        agent: researcher
        prompt: "For a digest on this subject:\n{{ input | fenced }}\nreport on:\n{{ item | fenced }}"
        on_failure: skip
  - id: any
    run: [test, "{{ steps.collect.results | selectattr('notes') | list | length }}", -gt, "0"]
  - id: check
    agent: fact-checker
    prompt: |
      {% for each in steps.collect.results if each.notes %}
      Notes on "{{ each.item }}", from {{ each.notes.get("sources") or "no named source" }}:
      {{ each.notes.text | fenced }}
      {% endfor %}
  - id: draft
    agent: digest-writer
    prompt: "The subject:\n{{ input | fenced }}\nThe checked notes:\n{{ steps.check.text | fenced }}"
  - id: sign_off
    approve: "{{ steps.draft.text }}"
  # Text for the shell is never templated, so the folder and the digest go in on standard input.
  - id: publish
    effect: '"$CREWLINE_PYTHON" -I -X utf8 -m crewline.builtin.shelf add page'
    check: '"$CREWLINE_PYTHON" -I -X utf8 -m crewline.builtin.shelf has page'
    undo: '"$CREWLINE_PYTHON" -I -X utf8 -m crewline.builtin.shelf remove page'
    stdin: "{{ inputs.folder }}\n{{ steps.draft.text }}"
  - id: announce
    effect: '"$CREWLINE_PYTHON" -I -X utf8 -m crewline.builtin.shelf add line'
    check: '"$CREWLINE_PYTHON" -I -X utf8 -m crewline.builtin.shelf has line'
    undo: '"$CREWLINE_PYTHON" -I -X utf8 -m crewline.builtin.shelf remove line'
    stdin: "{{ inputs.folder }}\n{{ run.date }} {{ steps.publish.output | trim }}"
