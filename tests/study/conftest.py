import pytest

from curator_tui.core.catalog import Catalog
from curator_tui.study.definition import load_study
from curator_tui.study.progress import Progress
from curator_tui.study.template import study_text


@pytest.fixture
def study_file(tmp_path):
    catalog, path = Catalog(), tmp_path / "study.toml"
    tasks = [catalog.find("task_1_bias"), catalog.find("task_2_format")]
    path.write_text(study_text("Trial", tasks, [3, 4], catalog.find("tutorial"), 15, "."), "utf-8")
    return path


@pytest.fixture
def join(study_file, tmp_path):
    """Open a participant's folder, as `study join` does. Someone new is enrolled."""
    opened = []

    def open_progress(name="ada", folder=None, training=False, seat=1):
        place = tmp_path / "people" / (folder or name)
        opened.append(progress := Progress(load_study(study_file), place, Catalog()))
        if progress.participant is None:
            progress.enrol(name, training_consent=training, seat=seat)
        return progress

    yield open_progress
    for progress in opened:
        progress.close()


@pytest.fixture
def finish(join):
    """Play a whole study by submitting at once, and return the file to send."""

    def play(*arguments, **options):
        progress = join(*arguments, **options)
        progress.answer("ai_use", "Never")
        while progress.next_item():
            progress.play_next().step({"command": "submit"})
        progress.close()
        return progress.pack()

    return play
