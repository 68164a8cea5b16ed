"""A baseline that is collected in browsers: in a room, and by link behind nginx."""

import json
import re
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from curator_tui.core.recording_files import read_recordings
from tests.ports import reserved_port

GUIDE = Path(__file__).parents[3] / "docs/studies.md"
ADA, BO = "5f8a1c2e9b3d4a0012ab34cd", "60b7d9e1f2a3b40098fe76dc"


def holders_of(folder, text):
    files = (file for file in folder.rglob("*") if file.is_file())
    return [str(file.relative_to(folder)) for file in files if text.encode() in file.read_bytes()]


def test_an_unsaved_fix_is_graded_at_time_out_and_the_report_says_who_had_help(
    new_tab, open_workshop, relay, write_study, cli
):
    file = write_study(minutes=0.4)
    host, tab = open_workshop("--study", file), new_tab()
    tab.join(relay.url, host.code, "owl")
    tab.consent()
    tab.start_task()
    tab.repair()
    tab.see("Solved: score 1.00")
    assert "out of time" in tab.text
    tab.press("Enter", until="An honest yes")
    tab.press("ArrowDown", "ArrowDown", "Enter", until="Thank you")

    report = cli("report", host.out, "--study", file, "--verify").stdout
    assert re.search(r"Yes +1 +owl", report) and "they had help: owl" in report
    flag = re.search(r"--exclude \w+", report)[0].split()
    assert "No episode counts" in cli("report", host.out, *flag).stdout

    file.write_text(file.read_text().replace("minutes = 0.4", "minutes = 5"))
    assert "differs in budgets.minutes" in cli("report", host.out, "--study", file, expect=2).stderr


def test_declining_frees_the_seat_and_leaves_no_name(new_tab, open_workshop, relay, write_study):
    host, tab = open_workshop("--study", write_study(), "--seats", 1), new_tab()
    tab.join(relay.url, host.code, "shy-owl")
    tab.see("I do not agree")
    tab.press("ArrowDown", "ArrowDown", "Enter")
    tab.says("You have not joined")
    assert "work is kept" not in tab.page.locator(".cover").inner_text()
    assert holders_of(host.out, "shy-owl") == [] and not any(host.out.glob("visitors/*"))
    other = new_tab()
    other.join(relay.url, host.code, "lark")
    other.see("I agree")


def test_someone_removed_comes_back_only_as_who_they_were(
    new_tab, open_workshop, relay, write_study
):
    host = open_workshop("--study", write_study())
    boss, tab, other_browser = new_tab(), new_tab(), new_tab()
    tab.join(relay.url, host.code, "owl")
    tab.consent()
    tab.start_task()
    tab.press(*"#mine", until="#mine")

    relay.drop()  # They are not even told.
    boss.page.on("dialog", lambda dialog: dialog.accept())
    boss.page.goto(host.host_url)
    boss.page.get_by_role("button", name="Remove").click()
    boss.says("0 of 40 seats taken")
    relay.restore()
    tab.says("You were removed from this study")
    again = tab.page.request.post(f"{relay.url}/join", form={"code": host.code, "name": "new"})
    assert again.status == 403
    other_browser.join(relay.url, host.code, "OWL")
    other_browser.says("has that name already")

    boss.page.get_by_role("button", name="Let back in").click()
    boss.says("1 of 40 seats taken")
    tab.reload(until="#mine")
    assert len(list(read_recordings(host.out.glob("visitors/*/study/recordings"), print))) == 1


@pytest.fixture
def proxy(tmp_path, relay):
    """nginx, set up by the guide's own block. The relay lies between it and the workshop."""
    assert shutil.which("nginx"), "this test needs `nginx` on PATH"
    (home := tmp_path / "nginx").mkdir()
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=workshop.test"
    keys = ["-keyout", "privkey.pem", "-out", "fullchain.pem"]
    subprocess.run(["openssl", *request.split(), *keys], cwd=home, check=True, capture_output=True)
    with reserved_port() as port:
        block = re.search(r"```nginx\n(.*?)```", GUIDE.read_text(), re.DOTALL)[1]
        for ours, theirs in (
            ("listen 443", f"listen 127.0.0.1:{port}"),
            ("/etc/letsencrypt/live/study.example.org", str(home)),
            ("study.example.org", "workshop.test"),
            ("http://127.0.0.1:8000", relay.url),
        ):
            assert ours in block
            block = block.replace(ours, theirs)
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        paths = "".join(f"{kind}_temp_path {home};" for kind in kinds)
        (home / "nginx.conf").write_text(
            f"daemon off; master_process off; pid {home}/pid; events {{}} "
            f"http {{ access_log {home}/access.log; {paths}\n{block} }}"
        )
        command = ["nginx", "-e", home / "error.log", "-c", home / "nginx.conf"]
        with subprocess.Popen(command) as nginx:
            try:
                while nginx.poll() is None and not is_listening(port):
                    pass
                assert nginx.poll() is None, (home / "error.log").read_text()
                yield f"https://workshop.test:{port}"
            finally:
                nginx.terminate()


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def test_a_remote_baseline_from_link_to_payment_and_withdrawal(
    new_tab, open_workshop, proxy, relay, write_study, cli, tmp_path
):
    options = ("--url", proxy, "--id-param", "PROLIFIC_PID", "--completion", "C1A2B3C4")
    host = open_workshop("--study", write_study(), *options)
    laptop, desktop, boss, bo = (new_tab(ignore_https_errors=True) for _ in range(4))
    link = f"{proxy}/join/{host.code}?PROLIFIC_PID="
    laptop.page.goto(link + "{{%PROLIFIC_PID%}}")
    laptop.says("does not say who you are")
    laptop.page.goto(f"{link}{ADA}&STUDY_ID=1&SESSION_ID=2")
    assert laptop.page.url == f"{proxy}/"
    assert [cookie["secure"] for cookie in laptop.page.context.cookies()] == [True]
    laptop.see("I agree")
    laptop.press("ArrowDown", "Enter", until="for this study only")
    laptop.press("ArrowDown", "ArrowDown", "Enter", until="Start task 1")
    laptop.start_task()
    relay.drop()
    laptop.says("Your clock has stopped")
    relay.restore()
    laptop.repair()

    desktop.page.goto(link + ADA)
    desktop.see(".strip(),")
    laptop.says("Open in another tab")
    desktop.submit()
    desktop.press("Enter", until="An honest yes")
    assert "C1A2B3C4" not in desktop.page.content()
    desktop.press("ArrowDown", "Enter")
    desktop.says("C1A2B3C4")
    laptop.page.goto(link + ADA)
    laptop.says("C1A2B3C4")

    bo.page.goto(link + BO)
    bo.consent()
    boss.page.goto(host.host_url)
    expect(boss.page.locator("tr", has_text=ADA)).to_contain_text("1 of 1 tasks · finished")
    expect(boss.page.locator("tr", has_text=BO)).to_contain_text("under way")
    assert cli("study", "participants", host.out, "--finished").stdout == f"{ADA}\n"
    rows = json.loads(cli("study", "participants", host.out, "--json").stdout)
    assert [(row["id"], row["solved"]) for row in rows] == [(ADA, 1), (BO, 0)]

    cli("report", host.out, "-o", "report.json")
    cli("export", host.out, "-o", "rows.jsonl")
    assert holders_of(tmp_path, ADA) == ["room/ids/001.json"]
    cli("study", "withdraw", BO, host.out, "--yes")  # Their app is still open.
    bo.says("The host has freed your seat")
    assert holders_of(tmp_path, BO) == [] and not (host.out / "visitors/002").exists()
