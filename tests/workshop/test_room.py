import shutil
import socket
from contextlib import closing
from pathlib import Path

import pytest

from curator_tui.base import addresses
from curator_tui.base.errors import InputError
from curator_tui.core.catalog import Catalog
from curator_tui.study.seats import Visitor
from curator_tui.tui.history import Entry
from curator_tui.workshop.board import VisitorResults, make_board
from curator_tui.workshop.room import Room, RoomFullError
from curator_tui.workshop.settings import WorkshopSettings
from curator_tui.workshop.visitor_pages import ADDRESS, BROWSER, Throttle


def opened(folder, **settings):
    return closing(Room(WorkshopSettings(out=folder, **settings)))


def test_a_folder_of_format_1_opens(tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "fixtures/workshop", tmp_path / "old")
    with opened(tmp_path / "old") as room:
        assert room.is_code("KM47XP") and room.is_host_key("sample-host-key")
        assert room.visitor_with("sample-token").name == "amber-wren"


def test_the_code_lasts_until_another_is_given_and_visitors_outlast_it(tmp_path):
    with opened(tmp_path) as room:
        code, token = room.keys.code, room.admit("owl")
    with opened(tmp_path) as room:
        assert room.is_code(code)
    with opened(tmp_path, code="Blue Café") as room:
        assert room.is_code(" blue-CAFÉ") and not room.is_code(code) and not room.is_code("\ud800")
        assert room.visitor_with(token).name == "owl" and room.visitor_with("") is None
    with opened(tmp_path) as room:
        assert room.keys.code == "Blue Café"


def test_secrets_are_not_readable_by_others(tmp_path):
    with opened(tmp_path) as room:
        token = room.admit("owl")
    assert (tmp_path / "workshop.json").stat().st_mode & 0o077 == 0
    assert token not in (tmp_path / "visitors/001/visitor.json").read_text()


def test_a_folder_is_named_by_seat_and_never_handed_on(tmp_path):
    with opened(tmp_path, seats=1) as room:
        token = room.admit("../../up")
        with pytest.raises(RoomFullError):
            room.admit("owl")
        room.set_removed(room.visitor_with(token), True)
        room.admit("../../up")
        assert room.visitor_with(token) is None
    assert sorted(path.name for path in (tmp_path / "visitors").iterdir()) == ["001", "002"]


@pytest.mark.parametrize(
    "name",
    [
        "",
        "  ",
        "x" * 31,
        "a\x1b[2J",
        "a\u202eb",
        "\ud800",
        " OWL ",
        "o\u200dwl",
        "\u200c",
        "\u3164",
    ],
)
def test_a_name_is_short_visible_and_new(tmp_path, name):
    with opened(tmp_path) as room:
        room.admit("owl")
        with pytest.raises(InputError, match="name"):
            room.admit(name)


@pytest.mark.parametrize("code", ["", " - ", "x" * 65, "a\nb"])
def test_a_code_that_could_not_be_typed_is_refused(tmp_path, code):
    with pytest.raises(InputError, match="--code"):
        opened(tmp_path, code=code)


def test_one_folder_holds_one_running_workshop(tmp_path):
    with opened(tmp_path), pytest.raises(InputError, match="another workshop is running"):
        opened(tmp_path)


def test_a_damaged_file_is_named(tmp_path):
    (tmp_path / "workshop.json").write_text('{"format": 1}')
    with pytest.raises(InputError, match=r"workshop\.json: id: is missing"):
        opened(tmp_path)


class Guesser:
    def __init__(self):
        self.now = 0.0
        self.throttle = Throttle(lambda: self.now)

    def guess(self, browser):
        allowed = not self.throttle.wait("room", browser)
        if allowed:
            self.throttle.count_wrong("room", browser)
        return allowed


def test_one_browser_that_keeps_guessing_holds_up_nobody_else():
    guesser, tried = Guesser(), 0
    for tenth in range(6000):
        guesser.now = tenth / 10
        tried += guesser.guess("prankster")
        assert guesser.throttle.wait("room", "neighbour") == 0
    assert tried == pytest.approx(BROWSER.tries + 600 / BROWSER.seconds_each, abs=1)


def test_posing_as_many_browsers_is_limited_and_holds_up_the_address_for_a_second():
    guesser = Guesser()
    assert sum(guesser.guess(str(number)) for number in range(5000)) == ADDRESS.tries
    assert guesser.throttle.wait("room", "neighbour") == 1
    assert guesser.throttle.wait("elsewhere", "neighbour") == 0
    guesser.now += 1
    assert guesser.throttle.wait("room", "neighbour") == 0


def standing(seat, *results):
    visitor = Visitor(format=1, seat=seat, name=str(seat), token_digest="")
    episodes = [
        Entry(Path(), "", task, 0, str(seat), None, True, bool(branch), False, outcome, score, ())
        for task, outcome, score, *branch in results
    ]
    return VisitorResults(visitor, True, episodes)


def test_the_board_counts_the_best_score_of_each_task_and_shares_ranks():
    solved, failed = ("tutorial", "submitted", 1), ("tutorial", "submitted", 0)
    board = make_board(
        [
            standing(1, ("task_1_bias", None, 0), ("tutorial", "error", 0), (*solved, "take-over")),
            standing(2, failed, solved, solved),
            standing(3, solved, failed),
            standing(4, solved, ("task_1_bias", "submitted", 0.45)),
        ],
        Catalog(),
    )
    ranking = [(rank, one.visitor.seat, one.points) for rank, one in board.ranking]
    assert ranking == [(1, 4, 1.45), (2, 2, 1), (2, 3, 1), (4, 1, 0)]
    assert [(task.id, task.counts) for task in board.tasks] == [
        ("tutorial", {"solved": 3, "trying": 1}),
        ("task_1_bias", {"partial": 1, "trying": 1}),
    ]


def test_the_address_for_the_room_is_found_without_connecting(monkeypatch):
    for method in ("connect", "connect_ex", "sendto"):
        monkeypatch.setattr(socket.socket, method, None)
    found = addresses.urls("0.0.0.0", 8000)
    assert found and not any("0.0.0.0" in url for url in found)
    assert addresses.urls("::1", 80) == ["http://[::1]:80"]


def test_a_public_address_is_put_as_a_browser_sends_it():
    assert addresses.checked_url("https://Lab.example:443/") == "https://lab.example"
    for bad in ("lab.example", "https://lab.example/room", "http://lab.example:x", "ftp://lab"):
        with pytest.raises(InputError, match="--url"):
            addresses.checked_url(bad)


@pytest.mark.parametrize("name", ["علی\u200cرضا", "ශ්\u200dරියානි", "👩\u200d🔬", "李"])
def test_a_name_keeps_its_joiners_and_loses_marks_of_direction(tmp_path, name):
    with opened(tmp_path) as room:
        assert room.visitor_with(room.admit(f"\u200f{name} ")).name == name


def test_one_browser_has_one_seat_also_after_being_removed(tmp_path):
    with opened(tmp_path) as room:
        token = room.token_for("browser", "cookie")
        assert room.admit("owl", token) == room.admit("owl", token)
        room.set_removed(before := room.visitor_with(token), True)
        after = room.visitor_with(room.admit("lark", token))
        assert room.visitors == [after] and (after.seat, after.id) == (1, before.id)
