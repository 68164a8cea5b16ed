import json
from itertools import combinations

import pytest

from curator_tui.core.moves import as_move
from curator_tui.core.recording import Labels, Player
from curator_tui.core.recording_files import find_recordings
from curator_tui.core.schema import Reply
from curator_tui.report.episodes import read_files
from curator_tui.report.formats import as_markdown
from curator_tui.report.page import plots
from curator_tui.report.summary import build_report

MODEL = Player(name="openai:tiny", actor="model")


def test_pass_at_k_is_the_share_of_sets_of_attempts_with_a_solve(corpus, cli):
    scores = [0, 0, 1, 0, 1, 0, 0, 1, 0]
    for attempt, score in enumerate(scores, 1):
        corpus.add("m", score, actor="model", labels=Labels(attempt=attempt))
    corpus.add("m", 0, actor="model", outcome="error")
    [row] = json.loads(cli("report", corpus.folder, "--json", "--pass-at", "1,3,10").stdout)
    sets = list(combinations(scores, 3))
    assert row["pass@3"] == pytest.approx(sum(map(any, sets)) / len(sets))
    assert (row["solve_rate"], row["pass@1"], row["pass@10"]) == (0, pytest.approx(1 / 3), None)
    assert row["pass@1_ci"] == pytest.approx([0.1206, 0.6458], abs=1e-4)  # Wilson's for 3 of 9.
    assert [one.k for one in corpus.report().pass_at] == [1, 9]


def test_a_curve_counts_the_unsolved_too(corpus):
    for seed, (score, seconds) in enumerate([(1, 30), (1, 10), (0, 5), (1, 30)]):
        corpus.add(score=score, seconds=seconds, seed=seed)
    report = corpus.report()
    assert {c.measure: c.points for c in report.curves} == {
        "steps": [(1, 0.75)],
        "seconds": [(10, 0.25), (30, 0.75)],
    }
    assert "| Active time | people | 0:10 | 0:30 | 0:30 | - |" in as_markdown(report)
    assert "<svg" in plots(report)["Effort"]


def test_sets_of_commands_are_kept_apart(corpus):
    for commands in ("basic", "full"):
        corpus.add(commands=commands)
    corpus.add("m", actor="model", commands="basic")
    report = corpus.report()
    assert {row.player for row in report.players} == {
        "ada (commands=basic)",
        "ada (commands=full)",
        "m",
    }
    assert [one.group for one in report.comparisons] == ["people (free play, commands=basic)"]


def test_failures_habits_and_cost_lead_to_their_episodes(start, tmp_path, cli):
    careful, hasty = start(player=MODEL), start(seed=1, player=MODEL)
    careful.step({"command": "read_file", "filepath": "./raw_dataset.jsonl"})
    for path, text in careful.instance.solution().stages[-1].items():
        careful.save(path, text)
    careful.step({"command": "execute_pipeline"})
    hasty.step({"command": "execute_pipeline"})
    hasty.save("pipeline.py", hasty.workspace.code["pipeline.py"] + "\nx = 1\n")
    hasty.save("pipeline.py", "def f(:")
    for session in (careful, hasty):
        reply = Reply(prompt_tokens=1000, completion_tokens=100)
        session.play(as_move({"command": "submit"}), reply, 0)
    good, bad = ([str(session.recording.path)] for session in (careful, hasty))

    found = read_files(find_recordings([tmp_path / "trajectories"]))
    report = build_report(found, prices={"tiny": (2, 10)})
    assert {one.name: one.files for one in report.habits} == {
        "looked at the data": good,
        "ran before submitting": good,
        "had an edit refused": bad,
    }
    assert {one.name: one.files for one in report.by_fault} == dict.fromkeys(
        hasty.instance.faults, bad
    )
    failed = [verdict.name for verdict in hasty.recording.end.verdicts if not verdict.passed]
    assert {one.name: one.files for one in report.by_class} == dict.fromkeys(failed, bad)
    assert report.spending[0].cost == pytest.approx(0.006)
    assert (report.difficulty[0].tier, report.difficulty[0].solve_rates) == ("easy", {"model": 0.5})
    assert cli("report", tmp_path / "trajectories", "--episodes", failed[0]).stdout.split() == bad
    assert "--price" in cli("report", "trajectories", "--price", "cheap", expect=2).stderr


@pytest.mark.parametrize("version", [1, 2])
def test_a_time_out_by_the_wall_clock_is_flagged(corpus, cli, version):
    path = corpus.add(score=0.0, format=version)
    path.write_text(path.read_text().replace('"timed_out": false', '"timed_out": true'))
    report = cli("report", path)
    export = cli("export", path, "--min-score", 0, "-o", "rows.jsonl")
    for done in (report, export):
        said = " ".join((done.stdout + done.stderr).split())
        assert ("A busy machine may have failed right code" in said) == (version == 1)
