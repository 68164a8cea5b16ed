"""The screen for each stage."""

from curator_tui.tui.episode.panes import EpisodeScreen
from curator_tui.tui.episode.play import PlayScreen
from curator_tui.tui.episode.replay import ReplayScreen
from curator_tui.tui.episode.watch import WatchScreen
from curator_tui.tui.stages import Play, Stage, Watch


def screen_for(stage: Stage) -> EpisodeScreen:
    if isinstance(stage, Play):
        return PlayScreen(stage.session)
    if isinstance(stage, Watch):
        return WatchScreen(stage.session, stage.agent)
    return ReplayScreen(stage.recording)
