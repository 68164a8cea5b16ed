"""One open file, and how it stands against the workspace."""

from collections.abc import Iterable

from curator_tui.tui.editor.area import CodeArea


class Buffer(CodeArea):
    def __init__(
        self, path: str, saved: str | None, *, read_only: bool, yields: Iterable[str]
    ) -> None:
        super().__init__(path, saved or "", read_only=read_only, yields=yields)
        self.saved = saved
        """The workspace's text. None for a file that it does not hold yet."""
        self._accepted = saved

    @property
    def modified(self) -> bool:
        return self.code != self.saved

    def is_news(self, code: str) -> bool:
        """Whether saving this would do more than repeat the last save."""
        return code not in (self.saved, self._accepted)

    def accept(self, sent: str, formatted: str) -> None:
        """`sent` was saved as `formatted`. What has been typed since then is left alone."""
        self.saved, self._accepted = formatted, sent
        if self.code == sent:
            self.put(formatted)
