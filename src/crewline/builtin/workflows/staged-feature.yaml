description: One feature of `staged`, from its spec to its architecture. TEXT is the idea, or a file.
reads_file: true
inputs:
  name: {default: "", description: "The folder's name. By default, the first words of TEXT."}
vars:
  features: Doc/FeatureList
  technical_docs: Doc/Technical
  architecture: Doc/Architecture
protect: [CONTEXT.md, CONTEXT-MAP.md, /docs/adr/]
steps:
  - id: spec
    agent: spec-writer
    prompt: "Write the spec for this:\n\n{{ input | fenced }}\n\nFollow this template:\n\n{{ templates.spec | fenced }}"
    save: "{{ vars.features }}/{{ run.date[:4] }}/{{ run.date[5:7] }}/{{ (inputs.name or input) | slug }}/Spec.md"
    until:
      - criteria
      - agent: doc-reviewer
      - approve: |
          {{ result.text }}
          {% for criterion in result.criteria if criterion not in result.text %}
          - Criterion: {{ criterion }}
          {% endfor %}
  - id: plan
    agent: planner
    prompt: |
      Plan this spec. Name the tasks Task1, Task2 and so on, and make each depend on the one before it.

      {{ steps.spec.text | fenced }}

      Its criteria, by the numbers that `covers` uses:
      {% for criterion in steps.spec.criteria %}
      {{ loop.index }}. {{ criterion }}
      {% endfor %}
    save: "{{ steps.spec.path[:-7] }}TaskSummary.md"
    until:
      - covers: "{{ steps.spec.criteria }}"
      - agent: doc-reviewer
      - approve: "# The plan\n\n{{ result.text }}"
  - id: build
    tasks: "{{ steps.plan.tasks }}"
    each:
      - id: dev_plan
        agent: dev-plan-writer
        prompt: |
          Write this task's development plan. Follow this template:

          {{ templates["dev-plan"] | fenced }}

          The task is one part of this feature:

          {{ steps.spec.text | fenced }}
        # The run adds a number to an id that an earlier feature has used. The file keeps the plan's.
        save: >-
          {{ steps.spec.path[:-7] }}TaskList/{{ (task.id if task.id in steps.plan.tasks | map(attribute="id")
          else task.id.rpartition("-")[0] or task.id) | slug }}_TaskForDev.md
        until: [{agent: doc-reviewer}, {approve: "{{ result.text }}"}]
      - id: test_plan
        agent: test-plan-writer
        prompt: |
          Write this task's test plan. Follow this template:

          {{ templates["test-plan"] | fenced }}

          Its development plan is:

          {{ steps.dev_plan.text | fenced }}

          The task is one part of this feature:

          {{ steps.spec.text | fenced }}
        save: "{{ steps.dev_plan.path[:-6] }}Test.md"
        until: [{agent: doc-reviewer}, {approve: "{{ result.text }}"}]
      - id: code
        agent: developer
        prompt: |
          This stage is the code, by the approved plan below. Another role writes its tests.

          {{ steps.dev_plan.text | fenced }}
        until:
          - agent: plan-reviewer
          - &analysis {gate: "*stan*|*type*|*analy*|psalm|mypy|pyright|tsc|vet|clippy", mend: analysis-fixer, per_file: true}
          - &style {gate: "*lint*|*style*|*format*|*fmt*|cs|phpcs|*-cs|*cs-fixer|*sniff*|pint|ruff|flake8|black", mend: style-fixer, per_file: true}
          - approve: "The code of {{ task.id }}: {{ result.summary }}"
      - id: tests
        agent: test-developer
        prompt: |
          This stage is the tests, by the approved plan below. The code is written.

          {{ steps.test_plan.text | fenced }}
        until:
          - agent: plan-reviewer
          - *analysis
          - *style
          - proof
          - approve: "The tests of {{ task.id }}: {{ result.summary }}"
      - id: docs
        agent: documenter
        prompt: |
          This stage is the technical documentation, in {{ vars.technical_docs }}/. A new page follows this template:

          {{ templates["technical-doc"] | fenced }}

          Document only what is built so far. The task is one part of this feature:

          {{ steps.spec.text | fenced }}
        until:
          - run: '"$CREWLINE_PYTHON" -I -X utf8 -m crewline.builtin.checks.markdown'
            stdin: "{% for path in changed if not path.startswith(vars.features) %}{{ path }}\n{% endfor %}"
          - agent: doc-reviewer
          - approve: "The documentation of {{ task.id }}: {{ result.summary }}"
      - id: architecture
        agent: architect
        prompt: |
          This stage is the description of the architecture, in {{ vars.architecture }}/. This example shows its form:

          {{ templates.architecture }}
        until:
          - run: '"$CREWLINE_PYTHON" -I -X utf8 -m crewline.builtin.checks.dochub'
            stdin: "{{ vars.architecture }}"
          - agent: doc-reviewer
          - approve: "The architecture after {{ task.id }}: {{ result.summary }}"
