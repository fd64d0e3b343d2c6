"""The proof: the rules that one exact tree must pass before it lands. Start at `prove.py`.

Words used in this folder:
- The *code*, or product, is every file that is neither a test file nor harness.
- *Test files* include helpers, fixtures and expected outputs.
- The *harness* decides how tests run: the runner's settings and plug-ins, and the scripts that a gate starts.
- An *inventory* lists the tests that a gate ran. A test that the runner does not name has the name "".
- The *baseline* is the run of the test gates on the candidate's base.

The first line of an objection must make sense alone, since waivers and warnings show only that line. An
objection's `source` is part of stored keys and waivers, so it must never be reworded.
"""
