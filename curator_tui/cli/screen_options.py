"""The flags of the commands that open an episode on screen."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from curator_tui.agents.model.settings import ModelOptions
from curator_tui.catalog import Catalog
from curator_tui.cli.flags import with_flags
from curator_tui.cli.options import DEFAULT_OUT, AllowUnconfined, Out, TaskPaths, ThemeName

if TYPE_CHECKING:
    from curator_tui.tui.app import EpisodeApp


@dataclass(frozen=True)
class ScreenOptions:
    out: Out = DEFAULT_OUT
    theme: ThemeName = None
    tasks: TaskPaths = None
    allow_unconfined: AllowUnconfined = False

    def episode_app(self, catalog: Catalog, model_options: ModelOptions) -> "EpisodeApp":
        from curator_tui.tui.app import EpisodeApp

        app = EpisodeApp(
            task_paths=catalog.paths,
            out=self.out,
            theme=self.theme,
            allow_unconfined=self.allow_unconfined,
        )
        app.catalog = catalog
        app.playground.model_options = model_options
        return app


with_screen_options = with_flags("screen", ScreenOptions)
