"""Decides whether the tests would notice a wrong change. This rule sets a task's evidence.

The evidence is the tests that fail on the old code and pass on the new. It is strong if:

1. It runs the change. A probe shows that, by raising an error at every changed statement.
2. And either it ran the old code and failed there for another reason than a missing name,
3. or an assertion fails on one of up to six mutants. A crash does not count, since a test that asserts
   nothing can crash too.

A critical task passes step 2 only by a failed assertion. Weak evidence is a doubt, and blocks only a critical
task. Where the rule can't be applied, a test that failed on the old code still counts, and the proof says so
under "Not tested".

One caught mutant is enough, and it is often the crudest. So `proven` does not show that the change is right,
or that all of it is tested.
"""

import contextlib
import re
from dataclasses import dataclass, replace

from crewline.model.inventory import Case, Trouble, steady
from crewline.model.proof import Hold, Objection, Strength
from crewline.model.text import some
from crewline.process.threads import blocking
from crewline.proof.code.mutants import Mutant, interleaved, mutants_of, probed
from crewline.proof.evidence import GateEvidence, find_evidence
from crewline.proof.idle_tests import idle_tests
from crewline.proof.looks.assertion_helpers import ASSERTS
from crewline.proof.product import Product
from crewline.proof.subject import Subject
from crewline.proof.trees import FileEntries
from crewline.proof.trials import OutOfTime, Reaction, TimeBudget, Trials

SOURCE = "the evidence check"
_MOST_MUTANTS = 6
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
    """The end of a sentence that begins "The tests failed without the change"."""
    strength: Strength = Strength.ASSERTION


@dataclass(frozen=True)
class Weak:
    reason: str


@dataclass(frozen=True)
class NotApplied:
    """The rule could not be applied, so the evidence is neither strong nor weak."""

    reason: str
    is_suspect: bool = False
    """No assertion caught any mutant that could be tried. That is not enough for a critical task."""


Verdict = Strong | Weak | NotApplied


async def change_is_noticed(subject: Subject) -> list[Objection]:
    if not subject.outcome:
        return _objection_if_critical(subject, None)
    budget, weakness = TimeBudget(subject.settings.limits.mutants_s), None
    for evidence in await find_evidence(subject):
        # Once a test gate has given evidence, `verify` would only repeat it.
        if not (subject.failed_before and evidence.gate.name == "verify"):
            weakness = await _weakness_of(subject, evidence, budget) or weakness
    if subject.failed_before:
        weakness = None
    elif not weakness and (idle := await blocking(idle_tests, subject, await subject.runner.baseline())):
        weakness = f"{idle}\nMake the new tests run and pass with the project's test gate."
    if weakness:
        subject.doubts.append(Objection(source=SOURCE, text=weakness))
    elif subject.strength is Strength.NONE:
        subject.facts.append("No test fails without the change, so none shows that it works.")
    return _objection_if_critical(subject, weakness)


def _objection_if_critical(subject: Subject, weakness: str | None) -> list[Objection]:
    if subject.strength >= Strength.ASSERTION or not subject.is_critical:
        return []
    text = weakness or (
        "no assertion, `verify` or hidden test shows that the change works.\n"
        "Add a test whose assertion fails without the change, or with a wrong one."
    )
    return [Objection(source=SOURCE, text=f"this task is critical, and {text}", hold=Hold.OTHER)]


async def _weakness_of(subject: Subject, evidence: GateEvidence, budget: TimeBudget) -> str | None:
    """Say why this gate's evidence is weak. If it is not, record it in the subject and give None."""
    product = await blocking(lambda: subject.product)
    trials = Trials(subject, evidence, budget)
    try:
        trials.evidence = evidence = await _without_flaky(subject, trials)
        if not evidence.names:
            return None
        # The gate's own package comes first, since mutants of other packages would use up the six tries.
        own = product.within(evidence.gate.dir)
        verdict = await _verdict(subject, trials, own)
        if own is not product and not isinstance(verdict, Strong):
            verdict = await _verdict(subject, trials, product)
    except OutOfTime:
        limit = subject.settings.limits.mutants_s
        ran_out = f"the time for mutants ran out (`limits.mutants_s` is {limit:g} s)"
        verdict = NotApplied(ran_out if limit else "mutants are turned off (`limits.mutants_s` is 0)")
    if isinstance(verdict, Weak):
        return f"{verdict.reason}\n{_ADVICE}"
    idle = await _tests_missing_the_change(subject, trials, product) if isinstance(verdict, Strong) else set()
    names = [name for name in evidence.names if name not in idle] or evidence.names
    subject.failed_before += names
    failure = f"{_named(evidence, names)} failed without the change"
    if isinstance(verdict, Strong):
        subject.add_evidence(verdict.strength, f"{failure}{verdict.fact}")
    else:
        is_assertion = any(case.failed_an_assertion for case in evidence.failed)
        is_enough = is_assertion and not verdict.is_suspect
        subject.add_evidence(Strength.ASSERTION if is_enough else Strength.ERROR, f"{failure}.")
        subject.untested.append(
            f"It was not shown that the tests would notice a wrong change: {verdict.reason}."
        )
    return None


async def _tests_missing_the_change(subject: Subject, trials: Trials, product: Product) -> set[str]:
    """The tests that never run the change, and count as evidence only because their file did not load.

    They must not prove a criterion. In Go one panic ends all of a package's tests, so these can't be found
    there.
    """
    unsure = set(trials.evidence.unloaded) - trials.noticed - {""}
    has_criteria = subject.task and subject.task.all_criteria
    if not (unsure and has_criteria and product.has_functions) or product.has_unmutable_part:
        return set()
    if "probe" not in trials.passed:
        with contextlib.suppress(OutOfTime):
            await _probe(trials, product)
    return unsure & trials.passed.get("probe", set())


async def _without_flaky(subject: Subject, trials: Trials) -> GateEvidence:
    """The evidence without tests that pass on a second run of the old code.

    A test that fails for a missing name always fails, so it needs no second run.
    """
    evidence = trials.evidence
    if not any(case.trouble is not Trouble.MISSING_NAME for case in evidence.failed):
        return evidence
    if (again := await trials.failing_again()) is None:
        return evidence
    names = {steady(case.name) for case in again}
    if flaky := [case.name or "a test" for case in evidence.failed if steady(case.name) not in names]:
        text = f"{some(flaky)} first failed on the old code, then passed on it. A flaky test is no evidence."
        subject.remarks.append(text)
    return replace(evidence, failed=[case for case in evidence.failed if steady(case.name) in names])


async def _verdict(subject: Subject, trials: Trials, product: Product) -> Verdict:
    """Apply the three steps of the rule to one gate's evidence."""
    evidence, trees = trials.evidence, subject.trees
    ran_old_code = await blocking(_failure_on_old_code, subject, evidence, product)
    tests = await blocking(
        lambda: trees.added_to({*(each.path for each in trees.tests), *trees.inline_tests})
    )
    mutants = await blocking(mutants_of, product.files, tests)
    if not product.has_functions:
        if ran_old_code or not mutants.outside:
            return NotApplied(
                "the change has no statement inside a function, in a language that can be mutated"
            )
        verdict = await _try_mutants(trials, mutants.outside, [])
        return _unless_elsewhere(verdict, product.has_unmutable_part)

    # The first mutant is most often the only run that is needed, since a test that kills it runs the code.
    first = [] if ran_old_code else mutants.empty_bodies[:1]
    tried: list[tuple[Mutant, Reaction]] = []
    verdict = await _try_mutants(trials, first, tried)
    if isinstance(verdict, Strong):
        return verdict
    reaction = await _probe(trials, product)
    if reaction is Reaction.UNKNOWN:
        return NotApplied("the gate failed on an altered copy of the code, without reporting a failed test")
    others = mutants.empty_bodies[len(first) :]
    if reaction is Reaction.PASSES:
        # A test that expects any error passes the probe. These mutants leave a function's text as it is, so
        # a test that reads the source does not kill them.
        verdict = await _try_mutants(trials, interleaved(others[:2], mutants.outside), tried)
        if isinstance(verdict, Strong):
            return verdict
        reason = (
            f"no test that needs this change runs it: {_named(evidence)} still passed when every changed "
            "statement was made to raise an error."
        )
        return _unless_elsewhere(Weak(reason), product.has_unmutable_part and bool(ran_old_code))
    if ran_old_code:
        how = "on an assertion" if ran_old_code is Strength.ASSERTION else "with an error"
        return Strong(f", {how}. The changed code is run.", ran_old_code)
    remaining = interleaved(others, mutants.in_functions, mutants.outside[:1])
    verdict = await _try_mutants(trials, remaining, tried)
    has_survivor = any(reaction is Reaction.PASSES for _, reaction in tried)
    if isinstance(verdict, Weak) and not has_survivor and ASSERTS.search(_COMMENT.sub("", tests)):
        reason = "each wrong version of the code crashed the tests before an assertion could fail"
        return NotApplied(reason, is_suspect=True)
    return verdict


def _unless_elsewhere(verdict: Verdict, may_be_elsewhere: bool) -> Verdict:
    """Withdraw a weak verdict if the tests may be about a part of the change that can't be mutated."""
    if isinstance(verdict, Weak) and may_be_elsewhere:
        return NotApplied(
            "the tests may be about a part of the change that can't be mutated", is_suspect=True
        )
    return verdict


def _failure_on_old_code(subject: Subject, evidence: GateEvidence, product: Product) -> Strength:
    """How the tests failed on the old code. Failing only because a new name was missing does not count."""
    paths = {code.source.path for code in product.files}
    removed = [line.text for line in subject.trees.edited_lines if not line.is_added and line.path in paths]
    added_words = set(re.findall(r"\w+", subject.trees.added_to(paths)))
    dropped = set(re.findall(r"\w+", " ".join(removed))) - added_words
    # If the change only adds functions, the tests most likely failed because those were missing.
    if product.has_only_new_functions:
        return Strength.NONE
    if any(case.failed_an_assertion for case in evidence.failed):
        return Strength.ASSERTION
    has_crashed = any(_has_crashed(case, dropped) for case in evidence.failed)
    return Strength.ERROR if has_crashed and not subject.is_critical else Strength.NONE


def _has_crashed(case: Case, dropped_words: set[str]) -> bool:
    """Whether the old code crashed.

    A missing name counts if the change removes its use, since that was a bug.
    """
    if case.trouble is Trouble.MISSING_NAME and (found := _NAME.search(case.message)):
        return re.split("[.:]", found[1] or found[2])[-1] in dropped_words
    return case.trouble is Trouble.CRASH


async def _probe(trials: Trials, product: Product) -> Reaction:
    """Run the evidence with an error raised at every changed statement."""
    trees = trials.subject.trees

    def files() -> FileEntries:
        entries: FileEntries = {}
        for code in product.files:
            if code.functions:
                entries |= trees.with_text(code.source.path, probed(code))
        return entries

    return await trials.reaction_to(await blocking(files), "probe")


async def _try_mutants(
    trials: Trials, mutants: list[Mutant], tried: list[tuple[Mutant, Reaction]]
) -> Verdict:
    """Try mutants until an assertion fails on one. Those that are not caught are appended to `tried`."""
    trees = trials.subject.trees
    for mutant in mutants[: _MOST_MUTANTS - len(tried)]:
        files = await blocking(trees.with_text, mutant.source.path, mutant.text)
        reaction = await trials.reaction_to(files, "mutant")
        if reaction is Reaction.FAILS:
            return Strong(f", and an assertion fails when {mutant}.")
        if reaction is Reaction.UNKNOWN and not trials.evidence.now:
            return NotApplied("the gate fails on a wrong change, but does not say if an assertion failed")
        tried.append((mutant, reaction))
    missed = [mutant for mutant, reaction in tried if reaction is Reaction.PASSES]
    missed += [mutant for mutant, reaction in tried if reaction is Reaction.CRASHES]
    if not missed:
        return NotApplied("no wrong version of the code could be built and tested")
    more = "".join(f"\nNo assertion fails when {mutant}, either." for mutant in missed[1:])
    named = _named(trials.evidence)
    return Weak(
        f"the tests would not notice a wrong change: no assertion of {named} fails when {missed[0]}.{more}"
    )


def _named(evidence: GateEvidence, names: list[str] | None = None) -> str:
    return some([name for name in names or evidence.names if name], 3) or f"the gate {evidence.gate.name}"
