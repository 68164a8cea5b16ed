"""Write a new task's folder. It appears whole, or not at all."""

from pathlib import Path

from curator_tui.curation.folder import files_under, free_folder, write_folder


def new_task(task_id: str, into: Path) -> Path:
    """Write a small task that passes every check, and return its folder."""
    folder = free_folder(task_id, into)
    template = files_under(Path(__file__).parent / "template")
    write_folder(folder, {n.removesuffix(".in"): path.read_bytes() for n, path in template.items()})
    return folder
