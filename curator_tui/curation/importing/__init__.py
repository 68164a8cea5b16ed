"""Turn a user's broken pipeline, its fix and their data into a task."""

from curator_tui.curation.importing.importer import Imported, import_task
from curator_tui.curation.importing.sources import Request

__all__ = ["Imported", "Request", "import_task"]
