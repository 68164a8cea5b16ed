"""The app that opens on the picker."""

from curator_tui.tui.app import CuratorApp
from curator_tui.tui.picker.tasks import TaskPicker


class PickerApp(CuratorApp):
    def get_default_screen(self) -> TaskPicker:
        self.picker = TaskPicker(id="_default")
        return self.picker

    async def tour(self) -> None:
        await self.picker.load()
        self.warm_up()
