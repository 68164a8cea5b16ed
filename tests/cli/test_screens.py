"""What the commands that open a screen say when they cannot."""

import subprocess

import pytest


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "this needs a terminal"),
        (["play", "tutorial"], "this needs a terminal"),
        (["play", "tutorail"], "did you mean tutorial?"),
        (["play", "tutorial", "--theme", "nope"], "No theme is called nope"),
        (["play", "tutorial", "--agent", "nobody"], "'nobody' is not an agent"),
        (["play", "tutorial", "--out", "notes.txt/below"], "is not a folder"),
        (["play", "tutorial", "--resume", "notes.txt"], "give neither"),
        (["play", "--resume", "notes.txt"], "notes.txt:1:"),
        (["replay", "notes.txt"], "notes.txt:1:"),
        (["--tasks", "missing"], "missing: there is no such file"),
        (["--tasks", "notes.txt"], "notes.txt"),
    ],
)
def test_bad_arguments_are_reported_and_leave_nothing_behind(cli, tmp_path, arguments, message):
    (tmp_path / "notes.txt").write_text("not a recording\n")
    assert message in cli(*arguments, expect=2, stdin=subprocess.DEVNULL).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_an_unknown_key_id_is_reported(cli, private_home):
    (private_home / "config.toml").write_text('[keys]\nrnu = "f5"\n')
    assert "keys.rnu: no command has this id" in cli(expect=2, stdin=subprocess.DEVNULL).stderr


def test_a_bundled_file_is_found_by_every_screen(cli, tmp_path):
    cli("run", "tutorial", "--agent", "noop")
    (path,) = (tmp_path / "trajectories").iterdir()
    for arguments in (["play", "tutorial"], ["replay", path]):
        arguments += ["--tasks", "tasks/good_habits.json"]
        assert "this needs a terminal" in cli(*arguments, expect=2, stdin=subprocess.DEVNULL).stderr


def test_an_ended_episode_cannot_be_resumed(cli, tmp_path):
    cli("run", "tutorial", "--agent", "noop")
    (path,) = (tmp_path / "trajectories").iterdir()
    assert "this episode has ended" in cli("play", "--resume", path, expect=2).stderr
