import pytest

from curator_tui.curation.importing.sources import Request, from_path
from curator_tui.curation.importing.watching import Usage
from curator_tui.toolkit import jsonl
from tests.curation.importing.examples import PIPELINE, STRIP, make_rows, write


@pytest.fixture
def ask(tmp_path):
    """A request for two folders that differ in one step. `files` go into both."""

    def make(broken="", fixed=STRIP, rows=None, template=PIPELINE, files=(), **options):
        for name, step in (("broken", broken), ("fixed", fixed)):
            own = options.pop(f"{name}_files", {})
            write(tmp_path / name, {"pipeline.py": template % step, **dict(files), **own})
        write(tmp_path, {"data.jsonl": jsonl(rows or make_rows())})
        names = options.pop("data", ["data.jsonl"])
        used = {name: options.pop(name) for name in Usage.__annotations__ if name in options}
        usage = Usage([tmp_path / name for name in names], **used)
        versions = (from_path(tmp_path / name, None) for name in ("broken", "fixed"))
        usual = {"objective": "Tidy the rows.", "into": tmp_path / "tasks"}
        return Request("mine", *versions, usage, **usual | options)

    return make
