from curator_tui.curation.importing.watching import Usage
from curator_tui.curation.opening.pipeline import OwnPipeline
from curator_tui.sandbox import shared_sandbox
from curator_tui.toolkit import jsonl
from curator_tui.tui.own_pipeline import OpenApp
from tests.curation.importing.examples import SHOUTING, make_rows, snapshot, write
from tests.tui.screens.driving import SMALL, running


async def test_the_folder_changes_only_by_a_diff_that_was_seen_and_still_fits(tmp_path):
    folder = tmp_path / "mine"
    write(folder, {"pipeline.py": SHOUTING, "raw_dataset.jsonl": jsonl(make_rows())})
    before, usage = snapshot(folder), Usage([folder / "raw_dataset.jsonl"])
    app = OpenApp(out=tmp_path / "out")
    app.pipeline = OwnPipeline(folder, usage, shared_sandbox(trusted=True), None, 10)
    app.session = app.pipeline.session()
    async with running(app, SMALL) as person:
        await person.sees("58 altered")
        await person.press("ctrl+g")
        assert "nothing to accept" in person.messages()
        await person.repair_tutorial()
        await person.press("ctrl+g")
        await person.sees("enter writes")
        await person.press("escape")
        assert snapshot(folder) == before

        write(folder, {"pipeline.py": f"{SHOUTING}# Meanwhile\n"})
        await person.press("ctrl+g", "enter")
        assert "pipeline.py has changed since it was opened" in person.messages()
        assert not app.accepted and not app.session.recording.end
    assert (folder / "pipeline.py").read_text().endswith("# Meanwhile\n")
