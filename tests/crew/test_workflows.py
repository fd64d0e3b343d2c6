import pytest

from crewline.crew.load import load_crew
from crewline.model.errors import BadInput
from crewline.model.task import TaskSpec


@pytest.fixture
def load(root, write):
    def load(text):
        write(
            {
                ".ai/crewline.yaml": "gates: [{name: types, run: mypy}]",
                ".ai/agents/writer.md": "---\ncontract: document\n---\nWrite.",
                ".ai/workflows/flow.yml": text,
            }
        )
        return load_crew(root, "flow").workflows["flow"]

    return load


def test_every_kind_of_step(load):
    workflow = load("""
vars: {count: 3, release: 1.10, draft: true}
steps:
  - id: plan
    Agent: writer
    prompt: "{% for n in range(vars.count) %}{{ input }} {{ n }}{% endfor %}"
    until: [{agent: code-reviewer}, {approve: "{{ result.text }}"}]
  - id: build
    tasks:
      - {id: 1, title: "{{ steps.plan.text }}", verify: "echo '{{.Id}}'"}
      - {id: 1.10, depends-on: [1], tier: }
    each:
      - {id: plan, agent: writer, prompt: "{{ task.id }} {{ steps.plan.text }}"}
      - {id: code, agent: developer, until: [Proof, {gate: types, mend: developer}, {run: true}]}
  - {id: sign-off, approve: "{{ run }}"}
  - {id: wait, run: [sleep, 1], stdin: "{{ steps['sign-off'] }}"}
""")
    assert workflow.vars == {"count": 3, "release": "1.10", "draft": True}
    assert TaskSpec.model_validate(workflow.steps[1].tasks[1]) == TaskSpec(id="1.10", depends_on=["1"])
    assert workflow.steps[1].each[1].until[0] == "proof"
    assert workflow.steps[3].run == ["sleep", "1"]


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("{id: b, agent: writter}", 'unknown role "writter". Did you mean "writer"'),
        ("{id: b, agnet: writer}", 'unknown key "agnet". Did you mean "agent"'),
        ("{id: b}", "needs exactly one of"),
        ("{id: b, agent: writer, run: x}", "This one has agent and run"),
        ("{agent: writer}", 'needs a value for "id"'),
        ("{id: first-one, run: x}", 'repeated step id "first-one"'),
        ("{id: b, run: []}", "empty command"),
        ("{id: b, agent: writer, until: [prof]}", 'Did you mean "proof"'),
        ("{id: b, agent: writer, until: [{gate: type}]}", 'unknown gate "type". Did you mean "types"'),
        ("{id: b, agent: writer, until: [{run: x, mend: nobody}]}", 'unknown role "nobody"'),
        ("{id: b, agent: developer, until: [{agent: writer}]}", '"writer" can\'t review'),
        ("{id: b, approve: '{{ input'}", "template"),
        ("{id: b, approve: '{{ input | shout }}'}", "shout"),
        ("{id: b, approve: '{{ inptu }}'}", 'Did you mean "input"'),
        ("{id: b, approve: '{{ task.id }}'}", 'only inside "each"'),
        ("{id: b, approve: '{{ result }}'}", 'only in an "approve" check'),
        ("{id: b, approve: '{{ vars.dir }}'}", 'unknown var "dir"'),
        ("{id: b, run: [echo, '{{ steps.b }}']}", '"steps.b" is not an earlier step'),
        ("{id: b, approve: '{{ steps.first-one }}'}", r"Write steps\['first-one'\]"),
        ("{id: b, tasks: [{id: a, depnds_on: [b]}]}", 'Did you mean "depends_on"'),
        ("{id: b, tasks: [{title: a}]}", 'needs a value for "id"'),
        ("{id: b, tasks: [{id: a, body: '{{ nope }}'}]}", 'unknown name "nope"'),
        ("{id: b, tasks: x, each: []}", "at least one step"),
        ("{id: b, tasks: x, each: [{id: c, agent: nobody}]}", 'unknown role "nobody"'),
    ],
)
def test_bad_steps(load, step, message):
    with pytest.raises(BadInput, match=f"^.ai/workflows/flow.yml:3: .*{message}"):
        load(f"steps:\n- {{id: first-one, run: x}}\n- {step}\n")


def test_only_the_named_workflow_is_read(root, write):
    write({".ai/workflows/broken.yaml": ""})
    assert list(load_crew(root, "fix").workflows) == ["fix"]
    with pytest.raises(BadInput, match=r'broken\.yaml:1: .*"steps"'):
        load_crew(root)
    with pytest.raises(BadInput, match=r'Did you mean "tasks"\? The workflows are: .*broken, '):
        load_crew(root, "task")
