"""Slow links, silent links, reloads and restarts."""

import time

import pytest
from playwright.sync_api import expect

from curator_tui.core.recording_files import read_recordings


def episode_of(host):
    [recording] = read_recordings(host.out.glob("visitors/**/recordings"), print)
    return recording


@pytest.mark.parametrize("fault", ["stall", "drop"])
def test_a_silent_link_is_noticed_loses_no_key_and_costs_no_time(
    new_tab, open_workshop, relay, write_study, fault
):
    host, tab = open_workshop("--study", write_study()), new_tab()
    tab.join(relay.url, host.code, "owl")
    tab.consent()
    began = time.monotonic()
    tab.start_task()
    tab.press(*"#one", until="#one")

    getattr(relay, fault)()
    fell_silent = time.monotonic()
    tab.page.evaluate("checks = 0; setInterval(() => checks += cover.dataset.state != 'lost', 500)")
    tab.page.keyboard.type(" two")
    tab.says("Your clock has stopped")
    assert tab.page.evaluate("checks") <= 6  # Half seconds as the page counts them, under any load.
    tab.page.keyboard.type(" three")
    tab.page.wait_for_timeout(5000 * (fault == "drop"))
    outage = time.monotonic() - fell_silent
    relay.restore()

    tab.press(*" four", "Enter", "Control+s")
    tab.until(lambda: episode_of(host).steps[-1].edit)
    episode = episode_of(host)
    assert episode.code_at()["pipeline.py"].startswith("# one two three four\n")
    assert 0 < episode.seconds <= time.monotonic() - began - outage


def test_keys_that_arrived_are_not_sent_again_and_a_reload_keeps_the_others(
    new_tab, open_workshop, relay
):
    host, tab = open_workshop(), new_tab()
    tab.join(relay.url, host.code, "owl")
    tab.open_tutorial()
    relay.delay = 3600  # Keys get through, and no answer does.
    tab.page.keyboard.type("#one")
    tab.until(lambda: any("#one" in file.read_text() for file in host.out.rglob("drafts/*.json")))
    relay.drop()
    tab.page.keyboard.type(" two")
    relay.delay = 0
    relay.restore()
    tab.reload(until="#one two")
    tab.press("Enter", "Control+s")
    tab.until(lambda: episode_of(host).code_at()["pipeline.py"].startswith("# one two\n"))


def test_a_double_click_on_a_slow_link_takes_one_seat(new_tab, open_workshop, relay):
    host, tab = open_workshop(), new_tab()
    tab.fill_in(relay.url, host.code, "owl")
    relay.delay = 2
    tab.page.evaluate(
        "[0, 700].forEach((wait) => setTimeout(() => document.forms[0].requestSubmit(), wait))"
    )
    tab.until(lambda: sum(url.endswith("/join") for url in tab.urls) == 2)
    relay.delay = 0
    tab.see("model that shouts")
    assert [seat.name for seat in (host.out / "visitors").iterdir()] == ["001"]


def test_a_reload_keeps_the_lesson_the_pause_and_the_result(new_tab, open_workshop, relay):
    host, tab = open_workshop(), new_tab()
    (host.out / "solutions-open").touch()
    tab.join(relay.url, host.code, "owl")
    tab.open_tutorial()
    tab.press("F3", until="Tutorial 2/")
    tab.reload(until="Tutorial 2/")
    tab.press("Escape", until="pipeline.py")

    tab.press("F8", until="Paused")
    tab.reload(until="Paused")
    host.stop()
    tab.text, host = "", open_workshop()
    tab.see("Paused")

    tab.press("Enter", until="pipeline.py")
    tab.submit(until='row["completion"].strip()')
    tab.reload(until="The reference fix")
    tab.see('row["completion"].strip()')
    host.stop()
    tab.text, host = "", open_workshop()
    tab.see('row["completion"].strip()')
    tab.press("Enter", until="model that shouts")


def test_a_page_outlasts_a_restart_and_yields_to_a_newer_tab(new_tab, open_workshop, relay):
    host, tab = open_workshop(), new_tab()
    tab.join(relay.url, host.code, "owl")
    tab.open_tutorial()
    tab.press(*"#kept", until="#kept")
    host.stop()
    tab.says("Reconnecting")
    tab.page.keyboard.type("into the void")

    tab.text, host = "", open_workshop()
    tab.see("Your unsaved text is back")
    tab.see("#kept")
    expect(tab.page.locator(".notice pre")).to_contain_text("into the void")

    relay.drop()
    newer = new_tab(beside=tab)
    newer.page.goto(host.url)
    newer.see("#kept")
    relay.restore()
    tab.says("Open in another tab")  # It did not take the app back by itself.
    tab.page.get_by_text("Go on here instead").click()
    newer.says("Open in another tab")
    assert episode_of(host).end is None
