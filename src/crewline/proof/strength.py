"""Would the tests notice a wrong change? This rule sets the evidence. docs/evidence.md gives its steps."""

import contextlib
import re
from dataclasses import dataclass, replace

from crewline.model.inventory import Case, Trouble, steady
from crewline.model.proof import Hold, Objection, Strength
from crewline.model.text import some
from crewline.process.threads import blocking
from crewline.proof.code.mutants import Mutant, in_turns, mutants_of, probed
from crewline.proof.evidence import GateEvidence, find_evidence
from crewline.proof.idle_tests import idle_tests
from crewline.proof.looks.assertion_helpers import ASSERTS
from crewline.proof.product import Product
from crewline.proof.subject import Subject
from crewline.proof.trees import Files
from crewline.proof.trials import Clock, OutOfTime, Reaction, Trials

SOURCE = "the evidence check"
MOST_MUTANTS = 6
_NAME = re.compile(
    r"(?:attribute '|name '|undefined (?:function|method) )([\w.:]+)|([\w.]+) is not (?:a |defined)"
)
_COMMENT = re.compile(r'(^|\s)(#(?!\[)|//).*|(?s:""".*?"""|/\*.*?\*/)', re.MULTILINE)
_ADVICE = (
    "Call the changed code with real values, and assert on what it returns or does. Don't mock it, read its "
    "source, or only ask whether it exists. A test that crashes on a wrong change does not count. "
    "If no test can show this change, say why in your summary."
)


@dataclass(frozen=True)
class Strong:
    fact: str
    strength: Strength = Strength.ASSERTION


@dataclass(frozen=True)
class Weak:
    reason: str


@dataclass(frozen=True)
class NotApplied:
    reason: str
    is_suspect: bool = False
    """No assertion caught any of what could be tried, which is too little for a critical task."""


Verdict = Strong | Weak | NotApplied


async def change_is_noticed(subject: Subject) -> list[Objection]:
    if not subject.outcome:
        return _if_critical(subject, None)
    clock, weakness = Clock(subject.settings.limits.mutants_s), None
    for evidence in await find_evidence(subject):
        if not (subject.failed_before and evidence.gate.name == "verify"):  # it would only say the same again
            weakness = await _weigh(subject, evidence, clock) or weakness
    if subject.failed_before:
        weakness = None
    elif not weakness and (idle := await blocking(idle_tests, subject, await subject.runner.baseline())):
        weakness = f"{idle}\nMake the new tests run and pass with the project's test gate."
    if weakness:
        subject.doubts.append(Objection(source=SOURCE, text=weakness))
    elif subject.strength is Strength.NONE:
        subject.facts.append("No test fails without the change, so none shows that it works.")
    return _if_critical(subject, weakness)


def _if_critical(subject: Subject, weakness: str | None) -> list[Objection]:
    if subject.strength >= Strength.ASSERTION or not subject.is_critical:
        return []
    text = weakness or (
        "no assertion, `verify` or hidden test shows that the change works.\n"
        "Add a test whose assertion fails without the change, or with a wrong one."
    )
    return [Objection(source=SOURCE, text=f"this task is critical, and {text}", hold=Hold.OTHER)]


async def _weigh(subject: Subject, evidence: GateEvidence, clock: Clock) -> str | None:
    """Gives the weakness of this gate's evidence, if it has one."""
    product = await blocking(lambda: subject.product)
    trials = Trials(subject, evidence, clock)
    try:
        trials.evidence = evidence = await _without_flaky(subject, trials)
        if not evidence.names:
            return None
        own = product.within(evidence.gate.dir)  # other packages' mutants would use up the tries
        verdict = await _verdict(subject, trials, own)
        if own is not product and not isinstance(verdict, Strong):
            verdict = await _verdict(subject, trials, product)
    except OutOfTime:
        limit = subject.settings.limits.mutants_s
        verdict = NotApplied(
            f"the {limit:g} s of `limits.mutants_s` ran out" if limit else "`limits.mutants_s` is 0"
        )
    if isinstance(verdict, Weak):
        return f"{verdict.reason}\n{_ADVICE}"
    idle = await _bystanders(subject, trials, product) if isinstance(verdict, Strong) else set()
    names = [name for name in evidence.names if name not in idle] or evidence.names
    subject.failed_before += names
    failure = f"{_named(evidence, names)} failed without the change"
    if isinstance(verdict, Strong):
        subject.shown(verdict.strength, f"{failure}{verdict.fact}")
    else:
        is_assertion = any(case.failed_an_assertion for case in evidence.failed)
        is_enough = is_assertion and not verdict.is_suspect
        subject.shown(Strength.ASSERTION if is_enough else Strength.ERROR, f"{failure}.")
        subject.untested.append(
            f"It was not shown that the tests would notice a wrong change: {verdict.reason}."
        )
    return None


async def _bystanders(subject: Subject, trials: Trials, product: Product) -> set[str]:
    """Tests that only lay in a file that did not load, and never run the change. They prove no criterion."""
    unsure = set(trials.evidence.unloaded) - trials.noticed - {""}
    if (
        not (unsure and subject.task and subject.task.all_criteria and product.has_functions)
        or product.has_more
    ):
        return set()
    if "probe" not in trials.passed:
        with contextlib.suppress(OutOfTime):
            await _probe(trials, product)
    return unsure & trials.passed.get("probe", set())


async def _without_flaky(subject: Subject, trials: Trials) -> GateEvidence:
    """A test that fails for a missing name always does. Any other must fail a second time."""
    evidence = trials.evidence
    if not any(case.trouble is not Trouble.MISSING_NAME for case in evidence.failed):
        return evidence
    if (again := await trials.failing_again()) is None:
        return evidence
    names = {steady(case.name) for case in again}
    if flaky := [case.name or "a test" for case in evidence.failed if steady(case.name) not in names]:
        text = f"{some(flaky)} failed on the old code and then passed there. A flaky test is no evidence."
        subject.remarks.append(text)
    return replace(evidence, failed=[case for case in evidence.failed if steady(case.name) in names])


async def _verdict(subject: Subject, trials: Trials, product: Product) -> Verdict:
    evidence, trees = trials.evidence, subject.trees
    ran_old_code = await blocking(_on_old_behaviour, subject, evidence, product)
    tests = await blocking(
        lambda: trees.added_to({*(each.path for each in trees.tests), *trees.inline_tests})
    )
    mutants = await blocking(mutants_of, product.files, tests)
    if not product.has_functions:
        if ran_old_code or not mutants.outside:
            return NotApplied("no changed statement lies in a function of a language that can be mutated")
        verdict = await _try(trials, mutants.outside, [])
        return _unless_elsewhere(verdict, product.has_more)

    # The first mutant is most often the only run that is needed, since a test that kills it runs the code.
    first = [] if ran_old_code else mutants.empty_bodies[:1]
    tried: list[tuple[Mutant, Reaction]] = []
    if isinstance(verdict := await _try(trials, first, tried), Strong):
        return verdict
    reaction = await _probe(trials, product)
    if reaction is Reaction.UNKNOWN:
        return NotApplied("the gate failed on a trial version of the code, and did not say that a test had")
    others = mutants.empty_bodies[len(first) :]
    if reaction is Reaction.PASSES:
        # A test that expects any error passes the probe. These mutants leave a function's text as it is, so
        # a test that reads the source does not kill them.
        if isinstance(verdict := await _try(trials, in_turns(others[:2], mutants.outside), tried), Strong):
            return verdict
        reason = (
            "no test that needs this change runs it: with an error raised in every changed statement, "
            f"{_named(evidence)} still passed."
        )
        return _unless_elsewhere(Weak(reason), product.has_more and bool(ran_old_code))
    if ran_old_code:
        how = "on an assertion" if ran_old_code is Strength.ASSERTION else "with an error"
        return Strong(f", {how}. The changed code is run.", ran_old_code)
    verdict = await _try(trials, in_turns(others, mutants.in_functions, mutants.outside[:1]), tried)
    has_survivor = any(reaction is Reaction.PASSES for _, reaction in tried)
    if isinstance(verdict, Weak) and not has_survivor and ASSERTS.search(_COMMENT.sub("", tests)):
        return NotApplied(
            "each wrong version crashed the tests, and none failed an assertion", is_suspect=True
        )
    return verdict


def _unless_elsewhere(verdict: Verdict, may_be_elsewhere: bool) -> Verdict:
    if isinstance(verdict, Weak) and may_be_elsewhere:
        return NotApplied(
            "the tests may be about a part of the change that can't be mutated", is_suspect=True
        )
    return verdict


def _on_old_behaviour(subject: Subject, evidence: GateEvidence, product: Product) -> Strength:
    """How the tests failed on the old code, leaving out those that only missed a name."""
    paths = {code.source.path for code in product.files}
    removed = [line.text for line in subject.trees.edited_lines if not line.is_added and line.path in paths]
    dropped = set(re.findall(r"\w+", " ".join(removed))) - set(
        re.findall(r"\w+", subject.trees.added_to(paths))
    )
    # Where the change only adds functions, a test can have failed on little but their absence.
    if product.has_only_new_functions:
        return Strength.NONE
    if any(case.failed_an_assertion for case in evidence.failed):
        return Strength.ASSERTION
    has_crashed = any(_has_crashed(case, dropped) for case in evidence.failed)
    return Strength.ERROR if has_crashed and not subject.is_critical else Strength.NONE


def _has_crashed(case: Case, dropped_words: set[str]) -> bool:
    """A missing name that the old code used, and that the change takes out, was a bug of that code."""
    if case.trouble is Trouble.MISSING_NAME and (found := _NAME.search(case.message)):
        return re.split("[.:]", found[1] or found[2])[-1] in dropped_words
    return case.trouble is Trouble.CRASH


async def _probe(trials: Trials, product: Product) -> Reaction:
    trees = trials.subject.trees

    def files() -> Files:
        each_file = (
            trees.with_text(code.source.path, probed(code)) for code in product.files if code.functions
        )
        return {path: entry for each in each_file for path, entry in each.items()}

    return await trials.reaction_to(await blocking(files), "probe")


async def _try(trials: Trials, mutants: list[Mutant], tried: list[tuple[Mutant, Reaction]]) -> Verdict:
    """Stops at the first that an assertion kills. `tried` holds the earlier ones, and gains these."""
    trees = trials.subject.trees
    for mutant in mutants[: MOST_MUTANTS - len(tried)]:
        files = await blocking(trees.with_text, mutant.source.path, mutant.text)
        reaction = await trials.reaction_to(files, "mutant")
        if reaction is Reaction.FAILS:
            return Strong(f", and an assertion fails when {mutant}.")
        if reaction is Reaction.UNKNOWN and not trials.evidence.now:
            return NotApplied("the gate fails on a wrong change, but does not say whether an assertion did")
        tried.append((mutant, reaction))
    missed = [mutant for mutant, reaction in tried if reaction is Reaction.PASSES]
    missed += [mutant for mutant, reaction in tried if reaction is Reaction.CRASHES]
    if not missed:
        return NotApplied("no wrong version of the code could be built and tested")
    more = "".join(f"\nNor does one when {mutant}." for mutant in missed[1:])
    named = _named(trials.evidence)
    return Weak(
        f"the tests would not notice a wrong change: no assertion of {named} fails when {missed[0]}.{more}"
    )


def _named(evidence: GateEvidence, names: list[str] | None = None) -> str:
    return some([name for name in names or evidence.names if name], 3) or f"the gate {evidence.gate.name}"
