import shutil

import pytest

from curator_tui.base.errors import InputError
from curator_tui.core.recording import Handover, Hint, Labels, Parent, Player, StudyTag
from curator_tui.study.seats import Seat, Visitor

ADA = ("ada", "tutorial")


def in_study(content_hash="a" * 64, **fields):
    return Labels(study=StudyTag(name="s", content_hash=content_hash, **fields))


def test_only_the_first_attempt_at_each_seed_counts(corpus):
    corpus.add(score=0.5)
    corpus.add(score=1)
    corpus.add(score=1, seed=1)
    assert corpus.tally() == {ADA: (1, 2)}
    assert corpus.reasons() == ["later attempt"]


def test_first_is_by_the_moment_and_not_by_its_spelling(corpus):
    corpus.add(score=1, started_at="2026-01-01T09:00:00+00:00")
    corpus.add(score=0, started_at="2026-01-01T10:00:00+05:00")
    assert corpus.tally() == {ADA: (0, 1)}


@pytest.mark.parametrize(
    ("reason", "first"),
    [
        ("debug", {"labels": Labels(debug=True)}),
        ("practice", {"labels": in_study(practice=True)}),
        ("taken over", {"parent": Parent(episode_id="x", step=0)}),
        ("error", {"outcome": "error"}),
        ("unfinished", {"outcome": None, "seconds": 5}),
    ],
)
def test_these_are_listed_and_leave_the_first_attempt_to_come(corpus, reason, first):
    corpus.add(score=0, **first)
    corpus.add(score=1)
    assert corpus.tally() == {ADA: (1, 1)}
    assert corpus.reasons() == [reason]


def test_an_episode_that_changed_hands_is_nobodys(corpus):
    corpus.add(events=[Handover(player=Player(name="oracle", actor="script"), seconds=1)])
    assert (corpus.tally(), corpus.reasons()) == ({}, ["taken over"])


def test_starting_again_makes_a_persons_unfinished_attempt_a_failure(corpus):
    corpus.add(outcome=None)
    assert (corpus.tally(), corpus.reasons()) == ({}, ["unfinished"])
    assert "too high" in corpus.report().cautions[0]
    corpus.add(score=1)
    assert (corpus.tally(), corpus.reasons()) == ({ADA: (0, 1)}, ["later attempt"])
    assert corpus.report().players[0].abandoned == 1


def test_an_interrupted_model_may_start_again(corpus):
    corpus.add("m", actor="model", outcome=None)
    corpus.add("m", actor="model")
    assert corpus.tally() == {("m", "tutorial"): (1, 1)}


def test_of_copies_the_finished_one_counts_once(corpus):
    path = corpus.add()
    shutil.copy(path, corpus.folder / "copy.jsonl")
    (corpus.folder / "0.jsonl").write_text("".join(path.read_text().splitlines(True)[:-1]))
    assert (corpus.tally(), corpus.reasons()) == ({ADA: (1, 1)}, ["duplicate"] * 2)


def test_a_copy_cannot_raise_a_score(corpus):
    text = corpus.add(score=0.5).read_text()
    (corpus.folder / "0.jsonl").write_text(text.replace('"score": 0.5', '"score": 1.0'))
    assert (corpus.tally(), corpus.reasons()) == ({ADA: (0, 1)}, ["copies disagree"])


def test_an_id_that_a_client_used_twice_is_no_copy(corpus):
    corpus.add(episode_id="same")
    corpus.add(episode_id="same", seed=1)
    assert corpus.tally() == {ADA: (2, 2)}


def test_damaged_files_are_listed_and_hide_nothing(corpus):
    corpus.add()
    corpus.add(score=7, seed=1)
    corpus.add(started_at="yesterday", seed=2)
    (corpus.folder / "junk.jsonl").write_text("{\n")
    assert (corpus.tally(), corpus.reasons()) == ({ADA: (1, 1)}, ["damaged"] * 3)


def test_versions_of_a_task_are_never_mixed(corpus):
    corpus.add(score=0, stamp={"content_hash": "a" * 64})
    corpus.add(score=1, stamp={"content_hash": "b" * 64})
    corpus.add("m", actor="model", stamp={"content_hash": "c" * 64})
    report = corpus.report()
    assert corpus.tally() == {
        ("ada", "tutorial@aaaaaaaa"): (0, 1),
        ("ada", "tutorial@bbbbbbbb"): (1, 1),
        ("m", "tutorial@cccccccc"): (1, 1),
    }
    assert (report.overall[0].episodes, report.overall[0].solve_rate.value) == (1, 1)
    assert report.comparisons == []


def test_namesakes_are_kept_apart(corpus):
    corpus.add("m", actor="model", settings={"model": "m", "temperature": 0})
    corpus.add("m", actor="model", settings={"model": "m", "temperature": 1})
    corpus.add("ada", labels=in_study(participant="1" * 12))
    corpus.add("ada", labels=in_study(participant="2" * 12))
    corpus.add("oracle")
    corpus.add("oracle", actor="script")
    assert {player for player, _ in corpus.tally()} == {
        *(
            "m (temperature=0)",
            "m (temperature=1)",
            "ada (id 111111111111)",
            "ada (id 222222222222)",
        ),
        *("oracle (human)", "oracle (script)"),
    }


def test_people_are_pooled_by_study_and_never_with_a_script(corpus):
    corpus.add("ada", labels=in_study())
    corpus.add("bo", 0, labels=in_study())
    corpus.add("cy")
    corpus.add("people (s)", actor="script")
    pooled = {row.player: (row.kind, row.solved, row.episodes) for row in corpus.report().tasks}
    assert pooled == {
        "people (s) (all)": ("human", 1, 2),
        "people (free play)": ("human", 1, 1),
        "people (s)": ("script", 1, 1),
    }


def test_eval_sets_have_rows_but_are_in_no_overall_figure(corpus):
    corpus.add(score=0)
    corpus.add(task_id="habit", stamp={"kind": "eval_set"})
    (overall,) = corpus.report().overall
    assert (overall.tasks, overall.solve_rate.value) == (1, 0)
    assert corpus.tally()["ada", "habit"] == (1, 1)


def test_a_comparison_uses_only_shared_instances(corpus):
    corpus.add("ada", 1, seed=0)
    corpus.add("bo", 0, seed=0)
    corpus.add("cy", 1, seed=1)
    corpus.add("m", 0, actor="model", seed=0)
    corpus.add("m", 1, actor="model", seed=2)
    (found,) = corpus.report().comparisons
    assert (found.people, found.instances, found.same_study) == (2, 1, False)
    assert (found.people_rate.value, found.agent_rate.value) == (0.5, 0)


def test_a_row_counts_endings_hints_and_time(corpus):
    corpus.add("a", 0, outcome="gave_up", seconds=10)
    corpus.add("b", 0.5, outcome="out_of_time", seconds=900)
    corpus.add("c", 1, events=[Hint(text="Look.", seconds=1)], seconds=20)
    (row,) = corpus.report().tasks
    assert (row.gave_up, row.out_of_time, row.hints) == (1, 1, 1)
    assert (row.mean_score, row.median_seconds, row.median_steps) == (0.5, 20, 1)


def test_a_player_can_be_left_out_in_the_open(corpus):
    corpus.add("ada")
    corpus.add("bo")
    report = corpus.report(without=["bo"])
    assert [row.player for row in report.players] == ["ada"]
    assert "1 excluded by name" in report.methods
    with pytest.raises(InputError, match="no player has the name or id 'cy'"):
        corpus.report(without=["cy"])


def test_a_workshops_visitors_are_told_apart_by_id_and_not_by_name(corpus):
    for name, score, visitor in (("sam", 0, "a"), ("sam", 1, "b"), ("samuel", 1, "a")):
        corpus.add(name, score, labels=Labels(visitor=visitor))
    rows = [(row.player, row.episodes, row.solved) for row in corpus.report().players]
    assert sorted(rows) == [("sam", 1, 1), ("samuel", 1, 0)]
    assert [row.player for row in corpus.report(without=["samuel"]).players] == ["sam"]


def test_namesakes_in_a_released_workshops_folder_are_told_apart_by_seat(corpus):
    for number in (1, 2):
        seat = Seat.numbered(corpus.folder, number)
        seat.write_visitor(Visitor(format=1, seat=number, name="sam", token_digest=f"{number}"))
        seat.recordings.mkdir()
        corpus.add("sam").rename(seat.recordings / "one.jsonl")
    assert [row.player for row in corpus.report().players] == ["sam (id 1)", "sam (id 2)"]
