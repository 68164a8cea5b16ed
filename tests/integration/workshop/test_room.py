"""A room: joining, the board on the projector, and the host's controls."""

import json
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from curator_tui.core.catalog import Catalog
from curator_tui.core.recording import Player
from curator_tui.core.recording_files import read_recordings
from curator_tui.core.session import Session
from curator_tui.sandbox import shared_sandbox
from curator_tui.workshop.room import Room
from curator_tui.workshop.settings import WorkshopSettings

PERSIAN, SINHALA = "علی\u200cرضا", "ශ්\u200dරියානි"


def test_two_visitors_solve_a_task_and_appear_on_the_board(new_tab, open_workshop, relay):
    names, host = [PERSIAN, f"<img src=x> {SINHALA}"], open_workshop()
    projector, *visitors = tabs = [new_tab() for _ in range(3)]
    projector.page.goto(host.host_url.replace(host.url, relay.url))
    assert "key" not in projector.page.url
    projector.page.goto(f"{relay.url}/board")
    projector.says("Nobody has joined yet")

    for visitor, name in zip(visitors, names, strict=True):
        visitor.join(relay.url, host.code.lower(), name)
        visitor.open_tutorial()
        visitor.press("F5", until="Read 12 rows")
        visitor.repair()
        visitor.reload(until=".strip(),")
        visitor.submit(until="Solved: score 1.00")
        visitor.see("The reference fix is locked")

    expect(projector.page.locator("td.name")).to_have_text(names)
    expect(projector.page.locator("td.points")).to_have_text(["1", "1"])
    expect(projector.page.locator(".task")).to_contain_text("2 of 2 solved")

    projector.page.goto(f"{relay.url}/host")
    visitors[0].text = ""
    projector.page.get_by_role("button", name="Allow solutions").click()
    visitors[0].see('row["completion"].strip()')
    projector.page.locator(".episode").last.click()
    projector.see("step 0 of")
    projector.press("End", until="score 1.00")

    asked = {urlsplit(url).netloc for tab in tabs for url in tab.urls if url[:5] != "data:"}
    assert asked == {urlsplit(relay.url).netloc}
    assert any(url.endswith(".ttf") for url in visitors[0].urls)
    assert [one.end.score for one in read_recordings([host.out], print)] == [1, 1]


def test_a_solved_take_over_counts_neither_on_the_board_nor_in_the_list(
    new_tab, open_workshop, relay
):
    host, tab = open_workshop(), new_tab()
    tab.join(relay.url, host.code, "owl")
    tab.open_tutorial()
    tab.submit(until="Not solved")
    tab.press("r", until="Take over")
    tab.press("t", until="pipeline.py")
    tab.until(lambda: len(list(host.out.rglob("*.jsonl"))) == 2)
    tab.see("Tutorial")
    tab.repair()
    tab.submit(until="Solved: score 1.00")
    tab.press("Enter", until="0.00")
    tab.page.goto(f"{relay.url}/board")
    expect(tab.page.locator("td.points")).to_have_text(["0"])


def test_neighbours_get_different_bugs_of_a_family(new_tab, open_workshop, relay):
    host = open_workshop()
    for name in ("owl", "lark"):
        (tab := new_tab()).join(relay.url, host.code, name)
        tab.see("model that shouts")
        tab.press("/", *"web_corpus_small", until="web_corpus_small_test")
        tab.press("Enter", until="read pipeline.py")
        tab.press("Control+g", until="Submit?")
        tab.press("Enter", until="Not solved")
    one, other = read_recordings([host.out], print)
    assert one.start.task_id == other.start.task_id == "web_corpus_small"
    assert one.start.code != other.start.code
    assert len(one.end.faults) == len(other.end.faults) == 1 and one.end.faults != other.end.faults


def test_reports_follow_the_person_and_not_the_name(new_tab, open_workshop, relay, cli):
    host, boss, first, second = open_workshop(), new_tab(), new_tab(), new_tab()
    boss.page.on("dialog", lambda dialog: dialog.accept())
    boss.page.goto(host.host_url)
    for tab, name in ((first, "sam"), (second, "sam"), (first, "samuel")):
        tab.join(relay.url, host.code, name)
        tab.open_tutorial()
        tab.submit()
        tab.press("Enter", until="model that shouts")
        boss.page.get_by_role("button", name="Remove").click()
        tab.says("The host has freed your seat")
    cli("report", host.out, "-o", "report.json")
    report = json.loads(host.out.with_name("report.json").read_text())
    assert [(row["player"], row["episodes"]) for row in report["players"]] == [
        ("sam", 1),
        ("samuel", 1),
    ]
    assert [one["reason"] for one in report["exclusions"]] == ["later attempt"]


@pytest.fixture
def full_room(tmp_path):
    """Forty long names that differ only at their ends, and ten tasks begun."""
    names = [f"Alexandria Wellington-Smyth {number:02}" for number in range(38)] + ["W" * 30, "Al"]
    with closing(Room(WorkshopSettings(out=tmp_path / "room", seats=41))) as room:
        for name in names:
            room.admit(name)
        written = [task for task in Catalog().tasks if not task.info.family]
        for task in written[:10]:
            place, player = room.seat(1).recordings, Player(name=names[0], actor="human")
            Session.start(task, 0, sandbox=shared_sandbox(), record_to=place, player=player).close()
    return names


def test_the_board_shows_forty_names_whole(new_tab, full_room, open_workshop, relay):
    host, projector = open_workshop(), new_tab()
    projector.page.goto(host.host_url)
    projector.page.goto(f"{relay.url}/board")
    expect(projector.page.locator(".task")).to_have_count(10)
    expect(projector.page.locator("td.name")).to_have_text(full_room)
    for width, height in ((1920, 1080), (1280, 720), (1024, 768)):
        projector.page.set_viewport_size({"width": width, "height": height})
        projector.until(lambda: projector.page.evaluate(NAMES_FIT))


# All the text of each name lies in its cell and on the screen, and the QR code covers no task.
NAMES_FIT = """[...document.querySelectorAll("td.name")].every((cell) => {
  const range = document.createRange();
  range.selectNodeContents(cell.querySelector("bdi"));
  const text = range.getBoundingClientRect(), box = cell.getBoundingClientRect();
  const size = parseFloat(getComputedStyle(cell.querySelector("bdi")).fontSize);
  return text.right <= box.right + 1 && text.height <= box.height + 4
    && box.bottom <= innerHeight && size >= innerWidth / 200;
}) && [...document.querySelectorAll(".task")].at(-1).getBoundingClientRect().bottom
  <= document.querySelector(".qr").getBoundingClientRect().top"""


def test_the_qr_code_leads_to_a_form_that_has_the_code(new_tab, open_workshop, relay):
    import zxingcpp
    from PIL import Image

    host = open_workshop("--url", relay.url, "--code", "café/42")
    projector, phone = new_tab(), new_tab()
    projector.page.goto(host.host_url)
    projector.page.goto(f"{relay.url}/board")

    def scan():
        projector.page.screenshot(path=(picture := host.out.with_name("projector.png")))
        return [found.text for found in zxingcpp.read_barcodes(Image.open(picture))]

    [address] = scan()
    phone.page.goto(address)
    expect(phone.page.locator("#name")).to_be_focused()
    phone.page.keyboard.type("owl\n")
    phone.see("model that shouts")
    projector.says("owl")
    assert scan() == [address]
    phone.page.goto(f"{relay.url}/board")
    expect(phone.page.locator("svg")).to_have_count(0)


def test_the_hosts_page_keeps_the_focus_and_fits_a_phone(new_tab, full_room, open_workshop, relay):
    host, boss = open_workshop("--seats", 41), new_tab(viewport={"width": 320, "height": 640})
    boss.page.goto(host.host_url.replace(host.url, relay.url))
    boss.page.locator("#seat-7").focus()
    new_tab().join(relay.url, host.code, "latecomer")
    boss.says("41 of 41 seats taken")
    expect(boss.page.locator("#seat-7")).to_be_focused()
    assert boss.page.evaluate("document.documentElement.scrollWidth") <= 320

    boss.page.get_by_role("button", name="Allow solutions").press("Enter")
    expect(boss.page.get_by_role("button", name="Lock solutions")).to_be_focused()
