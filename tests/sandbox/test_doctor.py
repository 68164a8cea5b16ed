import json


def test_doctor_reports_each_canary(cli, confined, private_home):
    report = json.loads(cli("doctor", "--json").stdout)
    assert report["Sandbox"].pop("Runs are").startswith("confined")
    assert set(report["Sandbox"].values()) == {"blocked"}
    assert report["Folders"]["Settings"] == str(private_home / "config.toml")


def test_doctor_says_whether_processes_can_be_confined_and_how_to_get_that(
    cli, bubblewrap, monkeypatch
):
    def findings():
        return json.loads(cli("doctor", "--json").stdout)["Pipelines that start processes"]

    working = findings()
    assert working.pop("They are").startswith("confined by bubblewrap")
    assert list(working.values()) == ["blocked"] * 7
    monkeypatch.setenv("PATH", "")
    missing = findings()
    assert missing["They cannot run"] == "bubblewrap is not installed"
    assert "apt install bubblewrap" in missing["What to do"]


def test_doctor_says_what_is_missing_and_what_to_do(cli, monkeypatch, private_home):
    monkeypatch.setenv("CURATOR_SANDBOX", "portable")
    monkeypatch.setenv("PATH", "")
    (private_home / "config.toml").write_text("tasks = [")
    report = cli("doctor").stdout
    for words in ("unconfined: CURATOR_SANDBOX", "--allow-unconfined", "node", "cannot be read"):
        assert words in report
