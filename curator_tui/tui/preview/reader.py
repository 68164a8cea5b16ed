"""Scrolls through a document: an opened row, or a summary."""

from collections.abc import Callable
from dataclasses import replace

from rich.text import Text
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from curator_tui.tui.preview.bars import as_strip
from curator_tui.tui.preview.document import Document, Line
from curator_tui.tui.preview.jobs import Job, Jobs
from curator_tui.tui.preview.marked import Look

# A long row that the cursor only passes over is never laid out.
_SETTLE_SECONDS = 0.04


class RowReader(ScrollView, can_focus=False, inherit_bindings=False):
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self.document: Document | None = None
        self._jobs = Jobs(self)
        self._wanted: tuple[object, Callable[[Look], list[Line]], Look, bool] | None = None
        self._built_for: object = None
        self._ready: tuple[object, Document] | None = None
        self._stop = 0

    def show(
        self, subject: object, lines: Callable[[Look], list[Line]], look: Look, *, slow: bool
    ) -> None:
        """Nothing is rebuilt while `subject` and the look stay equal. `slow` uses a thread."""
        self._wanted = subject, lines, look, slow
        if not self.size.width:
            return
        look = replace(look, width=max(self.size.width - 2, 8), height=self.size.height, shift=0)
        if (built_for := (subject, look)) == self._built_for:
            return
        self._built_for = built_for

        def build(job: Job) -> None:
            job.tick(_SETTLE_SECONDS if slow else 0)
            document = Document(look, lines(look)).wrap(job)
            if not job.stopped:
                self._ready = built_for, document

        if slow:
            self._adopt(None)
            self._jobs.start("document", build)
        else:
            self._jobs.stop("document")
            build(Job())
            self.on_progressed()

    def next_stop(self) -> None:
        """Scroll to the next match or change, and round to the first."""
        if self.document and self.document.stops:
            self._stop = (self._stop + 1) % len(self.document.stops)
            self._scroll_to_line(self.document.stops[self._stop] - 1)

    def on_resize(self) -> None:
        if self._wanted:
            subject, lines, look, slow = self._wanted
            self.show(subject, lines, look, slow=slow)

    def on_progressed(self) -> None:
        ready = self._ready
        if ready and ready[0] == self._built_for and ready[1] is not self.document:
            self._adopt(ready[1])

    def render_line(self, y: int) -> Strip:
        document, index = self.document, self.scroll_offset.y + y
        text = Text(" ")
        if document is not None and index < len(document):
            text.append_text(document.draw(index))
        return as_strip(self, text, self.size.width).apply_style(self.rich_style)

    def _adopt(self, document: Document | None) -> None:
        self.document, self._stop = document, 0
        self.virtual_size = Size(0, len(document) if document else 0)
        first = document.stops[0] if document and document.stops else 0
        self._scroll_to_line(0 if first < self.size.height - 1 else first - 1)
        self.refresh()

    def _scroll_to_line(self, line: int) -> None:
        self.scroll_to(y=line, animate=False, force=True)
