"""`staged` builds an epic written in Russian on a PHP project, with real PHPUnit and PHP_CodeSniffer."""

import re

import pytest
from harness import need

pytestmark = pytest.mark.end_to_end

EPIC = "# Скидки в корзине\n\nПокупатель видит цену со скидкой и стоимость доставки.\n"
STAGES = [
    {"id": "discount", "title": "Скидка", "body": "Цена со скидкой.", "criteria": ["Скидка вычитается"]},
    {"id": "delivery", "title": "Доставка", "body": "Цена доставки.", "criteria": ["Доставка прибавляется"]},
]
CLASS = """\
<?php

namespace Shop;

class {name}
{{
    public function {method}(int $price): int
    {{
        return {value};
    }}
}}
"""
TEST = """\
<?php

namespace Shop;

class {name}Test extends \\PHPUnit\\Framework\\TestCase
{{
    public function testPrice(): void
    {{
        $this->assertSame({expected}, (new {name}())->applyTo(100));
    }}
}}
"""


def source(name, value, method="applyTo"):
    return {f"src/{name}.php": CLASS.format(name=name, value=value, method=method)}


def check_of(name, expected):
    return {f"tests/{name}Test.php": TEST.format(name=name, expected=expected)}


PROJECT = {
    **source("Cart", "$price"),
    **check_of("Cart", 100),
    "autoload.php": "<?php\n\nspl_autoload_register(function ($class) {\n"
    "    is_file($file = __DIR__ . '/src/' . substr($class, 5) . '.php') && require $file;\n});\n",
    "phpunit.xml": '<phpunit bootstrap="autoload.php" cacheResult="false"><testsuites><testsuite name="all">'
    "<directory>tests</directory></testsuite></testsuites></phpunit>\n",
    "phpcs.xml": '<ruleset name="shop"><file>src</file><file>tests</file><rule ref="PSR12"/></ruleset>\n',
    "Эпик.md": EPIC,
}
COMPONENTS = "components:\n  shop.cart: {title: Корзина, entity: component, links: [{id: shop.discount}]}\n"
DISCOUNT = "  shop.discount: {title: Скидка, entity: component}\n"
PAGE, MODEL = "Doc/Technical/Скидка.md", "Doc/Architecture/dochub.yaml"


def did(summary, files=None):
    return {"write": files or {}, "result": {"status": "done", "summary": summary}}


def wrote(text, **more):
    return {"result": {"text": text, **more}}


def spec(title, criterion):
    return wrote(f"# {title}\n\n## Критерии приёмки\n\n1. {criterion}\n", criteria=[criterion])


def plan(title):
    return {"result": {"tasks": [{"id": "Task1", "title": title, "body": f"{title}.", "covers": [1]}]}}


def test_an_epic_in_russian_becomes_a_branch(shop):
    gates = [
        {"name": "phpcs", "run": need("phpcs"), "fix": need("phpcbf")},
        {"name": "test", "run": f'{need("phpunit")} --log-junit "$CREWLINE_JUNIT"'},
    ]
    shop.settings(gates=gates)
    shop.commit(PROJECT | {".ai/rules/money.md": "Деньги считаем в копейках.\n"})
    script(shop)

    run = shop.run("staged", "Эпик.md", "--set", "epic=true", "--yes")

    assert (run.code, run.warnings) == (0, []), run
    assert [(task["state"], task["evidence"]) for task in run.tasks] == [("done", "proven")] * 2
    added = shop.git("-c", "core.quotepath=off", "diff", "--name-only", "HEAD", run.branch).splitlines()
    papers = ["Spec.md", "TaskSummary.md", "TaskList/Task1_TaskForDev.md", "TaskList/Task1_TaskForTest.md"]
    assert {re.sub(r"/\d{4}(/\d\d)?/", "/DATE/", path) for path in added} == {
        *(f"Doc/Backlog/DATE/Скидки-в-корзине/{name}.md" for name in ("EpicSummary", "Stage1", "Stage2")),
        *(f"Doc/FeatureList/DATE/{name}/{paper}" for name in ("1-Скидка", "2-Доставка") for paper in papers),
        *(f"src/{name}.php" for name in ("Coupon", "Delivery", "Discount", "Tax")),
        *("tests/DeliveryTest.php", "tests/DiscountTest.php", PAGE, MODEL),
    }
    commits = [subject for subject in shop.landed(run) if not subject.startswith("Write Doc/")]
    assert commits == ["Вычесть скидку", "Прибавить доставку"]
    assert "Скидка и купон." in shop.git("log", "-1", "--format=%b", run.task("Task1")["commit"])

    def prompts(role):
        return [call["prompt"] for call in shop.calls(role)]

    # No role touched the spaces, and the file that had no other fault cost no call.
    assert shop.read(run.branch, "src/Tax.php") == source("Tax", "$price + 20")["src/Tax.php"].strip()
    fixes = prompts("style-fixer")
    assert [re.search("what concerns `(.*)`", each)[1] for each in fixes] == [
        "src/Coupon.php",
        "src/Discount.php",
    ]
    assert all("not in camel caps" in each and "Expected at least 1 space" not in each for each in fixes)
    assert "Скидка.md:3: the heading skips" in prompts("documenter")[1]
    assert "Скидка.md:5: the link to ../src/Discount.php leads nowhere" in prompts("documenter")[1]
    assert 'shop.cart refers to "shop.discount"' in prompts("architect")[1]
    assert DISCOUNT.strip() in shop.read(run.branch, MODEL)

    assert all("в копейках" in call["prompt"] for call in shop.calls())
    assert "Покупатель видит цену" in prompts("epic-writer")[0]
    # Nothing of one feature or stage is passed off as the next one's own.
    assert all("Из 100 выходит 90" not in prompts(role)[1] for role in ("spec-writer", "planner"))
    assert sum("Нет округления" in each for each in prompts("doc-reviewer")) == 1


def script(shop):
    """The first feature goes wrong at each stage that has a program for a check. The second does not."""

    def role(name, *moves, second=None):
        shop.script(name, {"*": list(moves)} | ({"Task1-2": [second]} if second else {}))

    gap = {"verdict": "revise", "findings": [{"severity": "major", "message": "Нет округления"}]}
    shop.script("doc-reviewer", Task1=[{"result": gap}, {}])
    role("epic-writer", wrote("# Скидки в корзине\n\n## Зачем\n\nЧтобы цена не удивляла.\n"))
    role("epic-planner", {"result": {"tasks": STAGES}})
    role("spec-writer", spec("Скидка", "Из 100 выходит 90"), spec("Доставка", "Из 100 выходит 105"))
    role("planner", plan("Вычесть скидку"), plan("Прибавить доставку"))
    role(
        "dev-plan-writer", *(wrote(f"# План разработки\n\n{text}\n") for text in ("Класс.", "Класс, целые."))
    )
    role("test-plan-writer", wrote("# План тестов\n\nЦена 100.\n"))
    # phpcbf can mend the spaces, but not the methods' names.
    untidy = source("Discount", "$price-10", "apply_to") | source("Coupon", "$price-1", "apply_to")
    role(
        "developer",
        did("Скидка и купон.", untidy | source("Tax", "$price+20")),
        second=did("Доставка.", source("Delivery", "$price + 5")),
    )
    role(
        "style-fixer",
        *({"sh": f"sed -i s/apply_to/applyTo/ src/{name}.php"} for name in ("Coupon", "Discount")),
    )
    role(
        "test-developer",
        did("Тест скидки.", check_of("Discount", 90)),
        second=did("Тест.", check_of("Delivery", 105)),
    )
    role(
        "documenter",
        did("Страница.", {PAGE: "# Скидка\n\n### Код\n\n[Класс](../src/Discount.php)\n"}),
        did("Страница.", {PAGE: "# Скидка\n\n## Код\n\n[Класс](../../src/Discount.php)\n"}),
        second=did("Нечего добавить."),
    )
    role(
        "architect",
        did("Схема.", {MODEL: COMPONENTS}),
        did("Схема.", {MODEL: COMPONENTS + DISCOUNT}),
        second=did("Без изменений."),
    )
