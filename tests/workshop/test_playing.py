import asyncio
import os
import re
import signal
from contextlib import suppress
from pathlib import Path

from benchmarks.room import (
    CTRL_P,
    CTRL_Q,
    CTRL_R,
    DOWN,
    ENTER,
    PATIENCE_SECONDS,
    REPAIR_TUTORIAL,
)
from curator_tui.core.recording_files import read_recordings
from curator_tui.workshop.terminals import CloseCode

F4, F8 = "\x1bOS", "\x1b[19~"


def recordings(folder):
    return list(read_recordings([folder], print))


def is_running(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


async def eventually(check):
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not await check():
            await asyncio.sleep(0.1)


async def in_tutorial(one):
    await one.connect()
    await one.open_tutorial()
    return one


async def test_an_episode_outlasts_a_drop_a_second_tab_and_a_restart(open_workshop, guest, port):
    host = open_workshop(port=port)
    first = await in_tutorial(await guest(host, "owl"))
    await first.press(CTRL_R)
    await first.socket.close()
    await first.connect()
    await first.see("Read 12 rows")
    await first.press("# unsaved")
    await first.socket.close()
    await first.connect()
    await first.see("# unsaved")

    second = await guest(host, like=first)
    await second.connect()
    assert await first.close_code() == CloseCode.OTHER_TAB
    await second.see("# unsaved")
    assert len(host.apps()) == 1

    processes = host.descendants()
    assert await asyncio.to_thread(host.stop) == 0
    assert await second.close_code() == CloseCode.HOST_STOPPED
    assert not any(map(is_running, processes))

    assert open_workshop(port=port).code == host.code
    await second.connect()
    await second.see("# unsaved")
    await second.press(CTRL_Q)
    assert await second.close_code() == CloseCode.APP_ENDED
    [recording] = recordings(host.out)
    assert [step.command for step in recording.steps].count("execute_pipeline") == 1
    assert (recording.start.player.name, recording.start.confinement) == ("owl", "confined")


async def test_solutions_wait_for_the_host_who_can_replay_an_episode(open_workshop, guest):
    host = open_workshop()
    owl, boss = await in_tutorial(await guest(host, "[b]owl[/x]")), await guest(host)
    await owl.press(REPAIR_TUTORIAL, until=".strip(),")
    await owl.submit()
    await owl.see("The reference fix is locked")

    _, controls = await boss.get(host.host_url)
    owl.text = ""
    await boss.post("/host/solutions", allow="yes")
    await owl.see('row["completion"].strip()')
    assert "<b>1</b> of 1 solved" in (await owl.get("/board"))[1]

    await boss.connect(re.search(r'href="(/host/replay/[^"]+)"', controls)[1] + "/ws")
    await boss.see("step 0 of")
    assert "Take over" not in boss.text
    await boss.press("r", until="Solved: score 1.00")

    lark = await guest(host, "lark")
    await lark.connect()
    await lark.see("model that shouts")
    await lark.press("e", until="No episodes yet")
    await boss.post("/host/remove", seat="2")
    assert await lark.close_code() == CloseCode.REMOVED


async def test_an_app_has_nothing_of_the_hosts(open_workshop, guest, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", "not-for-visitors")
    monkeypatch.setenv("EDITOR", f"touch {tmp_path / 'edited'}")
    host = open_workshop()
    owl = await in_tutorial(await guest(host, "owl"))
    [app] = host.apps()
    environment = Path(f"/proc/{app}/environ").read_text()
    assert "not-for-visitors" not in environment and "EDITOR" not in environment

    for nonsense in ("{", "[]", '["stdin", 3]', '["resize", {"width": null, "height": 1e99}]'):
        await owl.socket.send_str(nonsense)
    await owl.socket.send_json(["resize", {"width": 140, "height": 40}])
    await owl.press(F4)
    await owl.press(f"\x1b[200~print(open({str(host.out / 'workshop.json')!r}).read())\n\x1b[201~")
    await owl.see("print(open(")
    await owl.press(CTRL_R, until="PermissionError")
    await owl.press(CTRL_P, until="Search for commands")
    assert not (tmp_path / "edited").exists()


async def test_killed_processes_are_replaced_and_a_killed_host_leaves_none(open_workshop, guest):
    host = open_workshop()
    owl = await in_tutorial(await guest(host, "owl"))
    for pid in (*host.apps(), host.fork_server()):
        os.kill(pid, signal.SIGKILL)
    assert await owl.close_code() == CloseCode.APP_ENDED
    await owl.connect()
    await owl.see("read pipeline.py")

    processes = host.descendants()
    host.process.kill()

    async def all_are_gone():
        return not any(map(is_running, processes))

    await eventually(all_are_gone)
    for log in host.out.rglob("errors.log"):  # An app may mention that its host has gone.
        log.unlink()


async def test_a_study_is_collected_and_shows_nobodys_results(open_workshop, guest, cli, tmp_path):
    cli("study", "init", "task_1_bias")
    file = tmp_path / "study.toml"
    file.write_text(file.read_text().partition("[[questions]]")[0])
    host = open_workshop("--study", file)
    await guest(host, "amber-lark")
    owl, boss = await guest(host, "jade-owl"), await guest(host)
    await owl.connect()
    await owl.see("I agree")
    await owl.press(DOWN + ENTER, until="for this study only")
    await owl.press(DOWN + ENTER, until="Stop for now")
    await owl.press(ENTER, until="read pipeline.py")
    await owl.press("# unsaved")
    await owl.socket.close()
    await owl.connect()
    await owl.see("# unsaved")

    await owl.press(F8, until="Paused")
    await owl.socket.close()
    await owl.connect()
    await owl.see("Paused")
    await owl.press(CTRL_Q)
    assert await owl.close_code() == CloseCode.APP_ENDED
    await owl.connect()
    await owl.see("Go on with")
    await owl.press(DOWN + ENTER)
    assert await owl.close_code() == CloseCode.APP_ENDED

    await boss.get(host.host_url)
    for viewer in (owl, boss):
        _, board = await viewer.get("/board")
        assert "<b>2</b> joined" in board and "jade-owl" not in board
    assert (await boss.post("/host/solutions", allow="yes"))[0] == 404
    [recording] = recordings(host.out / "visitors/002/study/recordings")
    assert recording.start.player.name == "jade-owl" and recording.start.labels.study.practice
    assert '"seat": 2' in (host.out / "visitors/002/study/participant.json").read_text()

    await asyncio.to_thread(host.stop)
    assert "holds a study" in cli("workshop", "--port", 0, "--out", host.out, expect=2).stderr
