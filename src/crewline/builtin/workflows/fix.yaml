description: Makes one small change. TEXT says what, in a sentence.
steps:
  - id: build
    tasks:
      - id: fix
        body: "{{ input }}"
    each:
      - id: code
        agent: developer
        until: [proof, reviews]
    mend: developer
