import random
import secrets
from collections import Counter
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import pytest

from curator_tui.base.errors import InputError
from curator_tui.core.catalog import Catalog
from curator_tui.study.definition import (
    assignment,
    balanced_order,
    load_study,
    order_count,
    study_jobs,
)
from curator_tui.study.participant import Participant
from curator_tui.study.progress import Progress

FIXTURES = Path(__file__).parent.parent / "fixtures" / "studies"


def test_init_needs_no_arguments_and_never_overwrites(cli, tmp_path):
    assert "±20" in cli("study", "init").stdout
    study = load_study(tmp_path / "study.toml")
    assert (len(study.tasks), study.practice.id, study.budgets.hints) == (3, "tutorial", False)
    assert "exists already" in cli("study", "init", expect=2).stderr


def test_init_takes_tasks_seeds_and_participants(cli, tmp_path):
    options = ["--seeds", "2-4", "--participants", "100", "--name", 'A "b" {c}', "-o", "s.toml"]
    assert "±10" in cli("study", "init", "tutorial", *options).stdout
    study = load_study(tmp_path / "s.toml")
    assert (study.name, study.tasks[0].seeds, study.practice) == ('A "b" {c}', (2, 3, 4), None)


def test_the_hash_follows_what_is_said_and_not_how_it_was_saved(study_file):
    text, before = study_file.read_text("utf-8"), load_study(study_file).content_hash
    study_file.write_bytes(f"# More.\n{text}".replace("\n", "\r\n").encode("utf-16"))
    assert load_study(study_file).content_hash == before
    study_file.write_text(text.replace("minutes = 15", "minutes = 16"), "utf-8")
    assert load_study(study_file).content_hash != before


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 2", "format = 3", "format 3 is newer"),
        ('commands = "full"', 'commands = "most"', "commands.*most"),
        ("minutes = 15", "minute = 15", "budgets.minute: unknown key"),
        ("minutes = 15", "minutes = nan", "budgets.minutes"),
        ("[3, 4]", "[3, 3]", "a seed is listed twice"),
        ('"task_1_bias"', '"tutorial"', "tutorial is listed twice"),
        ('"ai_use"', '"data_experience"', "two questions"),
    ],
)
def test_a_mistake_is_named(study_file, old, new, message):
    study_file.write_text(study_file.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(InputError, match=rf"study\.toml: .*{message}"):
        load_study(study_file)


@pytest.mark.parametrize("command", [("study", "join"), ("run", "--agent", "noop", "--study")])
def test_a_changed_task_is_refused(cli, study_file, command):
    pinned = load_study(study_file).tasks[1].content_hash
    study_file.write_text(study_file.read_text("utf-8").replace(pinned, "0" * 64), "utf-8")
    assert "task_2_format has changed" in cli(*command, study_file, expect=2).stderr


@pytest.mark.parametrize("tasks", range(1, 10))
def test_orders_balance_place_and_what_came_just_before(tasks):
    orders = [balanced_order(tasks, row) for row in range(order_count(tasks))]
    assert all(sorted(order) == list(range(tasks)) for order in orders)
    places = Counter(pair for order in orders for pair in enumerate(order))
    follows = Counter(pair for order in orders for pair in pairwise(order))
    assert (len(places), len(follows)) == (tasks * tasks, tasks * (tasks - 1))
    assert len({*places.values(), *follows.values()}) == 1


def test_seats_meet_every_seed_in_every_order(study_file):
    study = load_study(study_file)
    met = {place for seat in range(1, 5) for place in enumerate(assignment(study, seat))}
    assert len(met) == 2 * 2 * 2


def test_without_seats_orders_are_drawn_evenly(study_file, monkeypatch):
    monkeypatch.setattr(secrets, "randbelow", random.Random(0).randrange)
    study = load_study(study_file)
    seats = (Participant.new(study, "same name", False, None).seat for _ in range(2000))
    drawn = Counter(tuple(assignment(study, seat)) for seat in seats)
    assert len(drawn) == 4
    assert min(drawn.values()) > 350


def test_a_version_1_study_keeps_its_hash():
    assert load_study(FIXTURES / "format-1.toml").content_hash.startswith("184398c7edc260ea")


@pytest.mark.parametrize(("name", "commands"), [("format-1", "basic"), ("format-2", "full")])
def test_people_and_agents_get_the_commands_of_their_study(name, commands, tmp_path):
    file = FIXTURES / f"{name}.toml"
    assert {job.commands for job in study_jobs(file, Catalog())} == {commands}
    with closing(Progress(load_study(file), tmp_path, Catalog())) as progress:
        progress.enrol("ada", training_consent=False)
        with closing(progress.play_next()) as session:
            assert session.recording.start.commands == commands


@pytest.mark.parametrize(("tasks", "seeds"), [(1, 3), (2, 4), (3, 6), (3, 20), (4, 5)])
def test_neighbours_get_different_seeds_and_no_order_is_tied_to_one(study_file, tasks, seeds):
    study = load_study(study_file)
    pinned = [
        study.tasks[0].model_copy(update={"id": str(number), "seeds": tuple(range(seeds))})
        for number in range(tasks)
    ]
    study = study.model_copy(update={"tasks": pinned})
    dealt = [assignment(study, seat + 1) for seat in range(order_count(tasks) * seeds)]
    assert not any(set(one) & set(neighbour) for one, neighbour in pairwise(dealt))
    assert len({instance for own in dealt[:seeds] for instance in own}) == tasks * seeds
    assert len(set(map(tuple, dealt))) == len(dealt)


def test_a_format_1_study_deals_seeds_as_it_did(study_file):
    study = load_study(study_file).model_copy(update={"format": 1})
    assert [dict(assignment(study, seat))["task_1_bias"] for seat in range(1, 5)] == [3, 4, 4, 3]
