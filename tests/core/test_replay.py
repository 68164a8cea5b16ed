import json

import pytest

from curator_tui.agents.driver import agent_steps
from curator_tui.agents.specs import load_agent
from curator_tui.base.errors import InputError, RecordingError, SandboxError
from curator_tui.core.catalog import Catalog
from curator_tui.core.recording import Budgets
from curator_tui.core.recording_files import read_recording
from curator_tui.core.replay import resume, take_over, verify

ORACLE = load_agent("oracle")
RUN, SUBMIT = {"command": "execute_pipeline"}, {"command": "submit"}


@pytest.fixture
def solved(start):
    session = start(player=ORACLE.player)
    list(agent_steps(session, ORACLE))
    assert session.recording.end.score == 1
    return session.recording.path


def status(path):
    return verify(read_recording(path), Catalog()).status


def doctor(path, change):
    events = [json.loads(line) for line in path.read_text().splitlines()]
    change(events)
    path.write_text("".join(json.dumps(event) + "\n" for event in events))


def first_edit(events):
    return next(event["edit"] for event in events if event.get("edit"))


def test_a_file_cut_anywhere_resumes_to_the_same_score(solved):
    whole = solved.read_bytes()
    ends = [index + 1 for index, byte in enumerate(whole) if byte == ord("\n")]
    for cut in [end + slack for end in ends[:-1] for slack in (-1, 0, 25)]:
        solved.write_bytes(whole[:cut])
        session = resume(solved, Catalog())
        list(agent_steps(session, ORACLE))
        again = read_recording(solved)
        assert (again.end.score, len(again.steps), again.warning) == (1, len(ends) - 2, None)
        assert status(solved) == "verified"


def test_a_person_resumes_with_code_output_hints_and_clock(start):
    session = start()
    session.save("extra.py", "x=1")
    session.step(RUN)
    session.take_hint()
    session.add_note("why")
    session.set_paused(True)
    session.close()
    doctor(session.recording.path, lambda events: events[-1].update(seconds=500))
    again = resume(session.recording.path, Catalog())
    assert again.workspace == session.workspace
    assert again.hints_left == session.hints_left == 2
    assert 500 <= again.seconds < 600
    again.step(SUBMIT)
    assert status(session.recording.path) == "verified"


def test_a_file_saved_by_another_program_resumes(start):
    session = start()
    session.step(RUN)
    session.close()
    path = session.recording.path
    path.write_bytes(path.read_text().replace("\n", "\r\n\r\n").encode("utf-16"))
    resume(path, Catalog()).step(SUBMIT)
    assert len(read_recording(path).steps) == 2


def test_an_episode_is_played_in_one_place_at_a_time(start):
    with pytest.raises(RecordingError, match="somewhere else"):
        resume(start().recording.path, Catalog())


def test_a_finished_episode_is_not_resumed(solved):
    with pytest.raises(InputError, match="has ended"):
        resume(solved, Catalog())


def test_take_over_and_hand_back(solved, tmp_path):
    before, parent = solved.read_bytes(), read_recording(solved)
    session = take_over(parent, 1, Catalog(), record_to=tmp_path)
    assert session.observation.steps_left is None
    session.save("filter_logic.py", "oops = 1\n")
    list(agent_steps(session, ORACLE))
    child = read_recording(session.recording.path)
    assert (child.start.parent.episode_id, child.start.parent.step) == (parent.start.episode_id, 1)
    assert [step.actor for step in child.steps[:3]] == ["script", "human", "script"]
    assert [player.name for player in child.players] == ["oracle", "human", "oracle"]
    assert (child.end.score, status(child.path), solved.read_bytes()) == (1, "verified", before)


def test_taking_over_at_the_end_leaves_the_submission_to_make(solved):
    parent = read_recording(solved)
    session = take_over(parent, len(parent.steps), Catalog(), record_to=None)
    assert not session.done
    assert session.step(SUBMIT).reward.value == 1


@pytest.mark.parametrize(
    "change",
    [
        lambda events: events[-1].update(score=0.5),
        lambda events: events[-1].update(score=0.5, timed_out=True, outcome="gave_up"),
        lambda events: events[-1].update(outcome="out_of_steps"),
        lambda events: events[1]["reward"].update(value=0.3),
        lambda events: first_edit(events).update(text="x = 1\n"),
        lambda events: events[0]["code"].update({"pipeline.py": "x = 1\n"}),
        lambda events: events[0]["budgets"].update(steps=2),
        lambda events: events.pop(-2),
    ],
)
def test_a_doctored_recording_differs(solved, change):
    doctor(solved, change)
    assert status(solved) == "differs"


@pytest.mark.parametrize("timed_out", [False, True])
@pytest.mark.parametrize("ending", ["submit", "give_up", "time"])
def test_a_raised_score_differs_however_the_episode_ended(start, ending, timed_out):
    session = start(budgets=Budgets(seconds=1e-9))
    {
        "submit": lambda: session.step(SUBMIT),
        "give_up": session.give_up,
        "time": lambda: session.end("out_of_time"),
    }[ending]()
    assert status(session.recording.path) == "verified"

    def raise_score(events):
        events[-1].update(score=1, timed_out=timed_out)
        events[-2].get("reward", {}).update(value=1)

    doctor(session.recording.path, raise_score)
    assert status(session.recording.path) == "differs"


def test_another_blacks_formatting_still_verifies(solved):
    doctor(
        solved, lambda events: first_edit(events).update(text=first_edit(events)["text"] + "\n\n")
    )
    assert status(solved) == "verified"


def time_out_the_run(events):
    step = next(event for event in events if event.get("run"))
    step["run"]["ending"], step["reward"]["value"] = "timed_out", -0.3


def time_out_the_grading(events):
    events[-1].update(score=0, timed_out=True)
    events[-2]["reward"]["value"] = 0


@pytest.mark.parametrize(
    "change",
    [
        lambda events: events[0].update(task_id="gone"),
        lambda events: events[0]["task"].update(content_hash="0" * 64),
        time_out_the_run,
        time_out_the_grading,
    ],
)
def test_what_cannot_be_checked_is_not_called_wrong(solved, change):
    doctor(solved, change)
    assert status(solved) == "unverifiable"


def test_without_confinement_only_ones_own_recording_is_replayed(start, solved, monkeypatch):
    monkeypatch.setenv("CURATOR_SANDBOX", "portable")
    own = start()
    own.step(SUBMIT)
    assert own.recording.start.confinement == "unconfined"
    assert status(own.recording.path) == "verified"
    doctor(solved, lambda events: events[0].update(episode_id="from another machine"))
    with pytest.raises(SandboxError, match="allow-unconfined"):
        status(solved)
