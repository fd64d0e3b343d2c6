from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import event

from crewline.journal.journal import Journal
from crewline.journal.postgres import Postgres
from crewline.model.decisions import Decision, Item
from crewline.model.events import Asked, CancelRequested, Decided, DriveStarted, StepFinished, TasksListed

pytestmark = pytest.mark.slow


@pytest.fixture
def database(postgres):
    return Postgres(postgres.database(), "crewline_test")


@pytest.fixture
def journal(database, tmp_path):
    with closing(Journal(tmp_path, database)) as opened:
        opened.create("r", None, CancelRequested())
        yield opened


@pytest.mark.parametrize("key", ["a/\udcff", "a\0b", "".join(map(str, range(5000)))], ids=len)
def test_any_key_is_recorded_once(journal, key):
    step = StepFinished(key=key, value="'; DROP TABLE events; \0 ё")
    assert (journal.append("r", step), journal.append("r", step)) == (True, False)
    assert journal.read("r")[-1].event == step
    assert journal.create("s", key, CancelRequested()) and journal.keyed(key) == "s"


def test_a_commit_whose_answer_is_lost_counts_once(journal, database):
    @event.listens_for(database.engine, "commit", once=True)
    def lose(connection):
        raw = connection.connection.driver_connection
        raw.commit()
        raw.close()

    assert journal.append("r", DriveStarted())
    assert [type(each.event) for each in journal.read("r")] == [CancelRequested, DriveStarted]


def test_a_reader_misses_no_event_of_writers_side_by_side(journal):
    with ThreadPoolExecutor(4) as threads:
        writes = [threads.submit(journal.append, "r", StepFinished(key=str(n), value=n)) for n in range(200)]
        while not all(each.done() for each in writes):
            journal.read("r")
    assert sorted(each.event.value for each in journal.read("r")[1:]) == list(range(200))


def test_a_transcript_is_read_from_any_place(journal):
    upload, text = journal.upload("r", "k"), bytes(range(251)) * 3000
    for end in (10, 600_000, len(text)):
        journal.transcript("r", "k").write_bytes(text[:end])
        upload.catch_up()
    with journal.open_transcript("r", "k") as stream:
        assert stream.seek(0, 2) == len(text)
        for start in (0, 9, 256_005, 599_999, len(text)):
            stream.seek(start)
            assert stream.read(300_000) == text[start : start + 300_000]


def test_runs_are_found_by_what_they_share(journal):
    listed = TasksListed(step="build", tasks=[])
    journal.create("s", None, listed)
    journal.note_branch("mine", "r")
    assert (journal.runs(), journal.runs(skip=1, most=1), journal.find("mine")) == (["s", "r"], ["r"], "r")
    assert [value for _, value in journal.shared("branch/mine", 5)] == ["r"]
    assert journal.task_lists() == [("s", listed)]
    assert journal.get(journal.put("ё\0")) == "ё\0" and journal.steering("r", 1) is None


def test_the_inbox_lists_what_is_undecided(journal):
    for id_ in ("a1", "b2"):
        journal.append("r", Asked(key=id_, item=Item(id=id_, kind="question", text="Which?")))
    journal.append("r", Decided(item="b2", decision=Decision(choice="answer", text="That")))
    assert journal.undecided() == [("r", "a1")]
