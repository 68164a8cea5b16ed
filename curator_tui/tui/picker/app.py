"""The app that opens on the picker."""

import gc

from curator_tui.tui.app import CuratorApp
from curator_tui.tui.picker.tasks import TaskPicker


class PickerApp(CuratorApp):
    def get_default_screen(self) -> TaskPicker:
        self.picker = TaskPicker(id="_default")
        return self.picker

    async def tour(self) -> None:
        await self.picker.load()
        gc.enable()  # It is off while `open_picker` starts up.
        self.warm_up()
