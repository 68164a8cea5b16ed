"""Turn a user's broken pipeline, its fix and their data into a task."""

from curator_tui.authoring.importing.importer import Imported, import_task
from curator_tui.authoring.importing.request import Request

__all__ = ["Imported", "Request", "import_task"]
