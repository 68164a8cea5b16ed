"""Every command, named once. The bindings, key bar, palette and help all come from this table.

A command's id names its `action_` method, and is what `[keys]` in `config.toml` remaps.
"""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import NamedTuple

from textual.binding import Binding, BindingType
from textual.keys import KEY_DISPLAY_ALIASES, Keys, format_key, key_to_character

from curator_tui.base.errors import InputError
from curator_tui.base.paths import config_folder
from curator_tui.core.config import load_config
from curator_tui.tui.preview_keys import BINDINGS


class Command(NamedTuple):
    id: str
    keys: str
    """Separated by commas. With none, the palette is the way to it until a user gives it one."""
    label: str
    help: str
    in_key_bar: bool = False


EVERYWHERE = (
    Command("help", "f1", "Help", "List the keys of this screen"),
    Command("command_palette", "ctrl+p", "Commands", "Search every command and theme"),
    Command("quit", "ctrl+q", "Quit", "Leave; an episode and its unsaved text can be resumed"),
)
TASKS = (
    Command("filter", "slash,ctrl+f", "Filter", "Narrow the list by any words", True),
    Command("new_instance", "n", "New instance", "Play this task on a random seed", True),
    Command("episodes", "e", "Episodes", "Browse, replay and resume past episodes", True),
    Command("watch_agent", "w", "Watch an agent", "Watch an agent play this task", True),
    Command("seed", "s", "Seed", "Choose the seed that makes the data", True),
    Command("export", "x", "Export", "Turn past episodes into training data", True),
)
EPISODES = (
    TASKS[0],
    Command("resume", "r", "Resume", "Go on with this unfinished episode", True),
    TASKS[-1],
)
PANES = (
    Command("objective", "f3", "Objective", "Read the whole objective", True),
    Command("next_pane", "f6", "Pane", "Go to the next pane", True),
    Command("previous_pane", "shift+f6", "Previous pane", "Go to the previous pane"),
    Command("maximise", "f10,alt+z", "Zoom", "Maximise this pane, or restore it", True),
    Command("files", "ctrl+o", "Files", "Go to the list of files"),
    Command("open_file", "ctrl+e", "Open a file", "Open a file by a part of its name"),
    Command("find", "ctrl+f", "Find", "Find text in the code or the data"),
    Command("search", "alt+s,ctrl+shift+f", "Search all files", "Find text in every file"),
    Command(
        "definition",
        "ctrl+right_square_bracket,shift+f12",
        "Go to definition",
        "Go to where the name at the cursor is defined, or choose a definition",
    ),
    Command(
        "go_back", "alt+o,shift+f4", "Go back", "Return to where you were before the latest jump"
    ),
    Command("go_to_line", "ctrl+l", "Go to line", "Go to a line of code or a row of data"),
    Command("go_to_error", "f12", "Go to error", "Go to the line that the latest error names"),
    Command("diff", "ctrl+t", "Diff", "Compare the code with the starting code"),
)
PLAY = (
    Command("save", "ctrl+s", "Save", "Check, format and save this file"),
    Command("run", "ctrl+r,f5", "Run", "Save every file, then run the code"),
    Command("submit", "ctrl+g,f9", "Submit", "Save every file, then grade the code"),
    Command("console", "ctrl+j,alt+c", "Console", "Ask the data in Python or SQL", True),
    Command(
        "run_file", "alt+r,shift+f5", "Run this file", "Save, and run this file in the console"
    ),
    Command("stop", "ctrl+c", "Stop", "Stop the code that is running"),
    Command("hint", "f7", "Hint", "Take the next hint", True),
    Command("note", "f2", "Note", "Record why you take the next step", True),
    Command("pause", "f8", "Pause", "Stop the clock and hide the panes", True),
    Command("comment", "ctrl+underscore,ctrl+slash", "Toggle comment", "Comment lines out or in"),
    Command("new_file", "ctrl+n", "New file", "Start a new Python file"),
    Command("external_editor", "f4", "External editor", "Edit this file in $VISUAL or $EDITOR"),
    Command("revert", "", "Revert", "Put this file's starting code back in the editor"),
    Command("hand_back", "ctrl+b,alt+a", "Hand to an agent", "Let an agent go on from here"),
    Command("list_files", "", "List the files", "Take the step list_directory, as an agent would"),
    Command("give_up", "", "Give up", "End the episode with a score of 0"),
    Command("leave", "", "Leave", "Close this episode; it can be resumed"),
)
REPLAY = (
    Command("step_back", "left,comma", "Back", "Show the step before", True),
    Command("step_forward", "right,full_stop", "Step", "Show the next step", True),
    Command("autoplay", "space", "Play/pause", "Let the steps go by, or stop them", True),
    Command("take_over", "t", "Take over", "Play on from this step, in a new recording"),
    Command("faster", "plus,equals_sign", "Faster", "Shorten the wait between steps", True),
    Command("slower", "minus", "Slower", "Lengthen the wait between steps", True),
    Command("first_step", "home", "First step", "Go to the start"),
    Command("last_step", "end", "Last step", "Go to the latest step"),
    Command("result", "r", "Result", "Show how the episode was graded"),
    Command("close", "q", "Close", "Close this screen", True),
)
REVIEW = (
    Command("accept", "a", "Accept", "Accept this episode, and go to the next"),
    Command("reject", "x", "Reject", "Reject this episode, and go to the next"),
    Command("unmark", "u", "Undo verdict", "Take back this episode's verdict"),
    Command("next_episode", "n,down", "Next", "Go to the next episode", True),
    Command("previous_episode", "p,up", "Previous", "Go to the previous episode", True),
    Command("episode_list", "slash,l", "Filter", "List the episodes, and narrow them", True),
    Command("tag", "g,number_sign", "Tag", "Set this episode's tags", True),
    Command("step_note", "m,f2", "Note", "Say why this step was taken", True),
    Command(
        "context_only", "c", "Context only", "Let a model see this step but not learn it", True
    ),
)
RESULT = (
    Command("play_again", "a", "Play again", "Play this task again, on the next seed", True),
    Command("replay", "r", "Replay", "Step through this episode", True),
)
DEBUG = (
    Command("next_view", "v", "View", "Show the next view", True),
    Command("previous_view", "V", "Previous view", "Show the previous view"),
    Command("other_data", "d", "Hidden/visible", "Switch between hidden and visible data", True),
    Command("seed_faults", "a", "As planted", "Switch on just the faults of this seed", True),
    Command("no_faults", "o", "All off", "Switch everything off, for the correct code", True),
    Command("choose_seed", "ctrl+s", "Seed", "Choose the seed"),
    Command("next_seed", "full_stop", "Next seed", "Go to the next seed", True),
    Command("previous_seed", "comma", "Previous seed", "Go to the previous seed"),
    Command("check", "ctrl+r,f5", "Check", "Run the task's checks on this seed"),
    Command("check_ten", "x", "Check ten seeds", "Run the checks on this seed and the next nine"),
    Command("try_out", "ctrl+g,f9", "Play", "Play from this code, in an episode marked debug"),
    *PANES[:4],
)
DEBUG_PLAY = (Command("debugger", "ctrl+b", "Debugger", "Save, and inspect this code", True),)
PREVIEW = (
    Command("save_rows", "ctrl+s", "Save", "Write the listed rows or counts to a new file", True),
    REPLAY[-1],
)
NEED_A_TASK = ("submit", "hint", "hand_back", "give_up")
OPEN = (
    *(command for command in PLAY if command.id not in NEED_A_TASK),
    Command("write_back", "ctrl+g,f9", "Accept", "See the diff, then write it to your folder"),
)

_SCREENS = (
    PREVIEW,
    PANES + OPEN,
    TASKS,
    EPISODES,
    PANES + PLAY + DEBUG_PLAY,
    PANES + REPLAY + REVIEW,
    RESULT,
    DEBUG,
)
COMMANDS = {command.id: command for group in (EVERYWHERE, *_SCREENS) for command in group}

APP_BINDINGS: list[BindingType] = [
    Binding(one.keys, one.id, one.label, show=False, priority=True, id=one.id) for one in EVERYWHERE
]

_NO_KEY = "unbound_"
_MODIFIERS = {"ctrl", "alt", "shift", "super", "meta"}
_KEY_NAMES = {key.value for key in Keys} | set(KEY_DISPLAY_ALIASES)


def bindings(*commands: Command) -> list[BindingType]:
    """For a `CommandScreen`."""
    return [
        Binding(
            command.keys or _NO_KEY + command.id,
            f"command({command.id!r})",
            command.label,
            show=command.in_key_bar,
            id=command.id,
        )
        for command in commands
    ]


class Keymap:
    """The keys of each command, once the user's choices have replaced ours."""

    def __init__(self, chosen: Mapping[str, str]) -> None:
        own = {name: _checked_keys(name, text) for name, text in chosen.items()}
        self._keys = {name: _split(command.keys) for name, command in COMMANDS.items()} | own
        for screen in _SCREENS:
            names = [command.id for command in EVERYWHERE + screen]
            taken = _owners({name: own[name] for name in names if name in own})
            for name in set(names) - set(own):
                self._keys[name] = [key for key in self._keys[name] if key not in taken]

    @classmethod
    def load(cls) -> "Keymap":
        return cls(load_config().keys)

    def keys(self, name: str) -> list[str]:
        return self._keys[name]

    def label(self, name: str) -> str:
        """How to ask for a command, in words for a sentence."""
        keys = self._keys[name]
        if keys or name == "command_palette":
            return key_label(keys[0]) if keys else "the palette"
        return f"{self.label('command_palette')} › {COMMANDS[name].label}"

    def changes(self) -> dict[str, str]:
        """What Textual has to be told."""
        return {
            name: ",".join(keys) or _NO_KEY + name
            for name, keys in self._keys.items()
            if name not in COMMANDS or keys != _split(COMMANDS[name].keys)
        }


def key_label(key: str, *, short: bool = False) -> str:
    *modifiers, name = key.replace("ctrl+underscore", "ctrl+slash").split("+")
    name = name.upper() if name[0] == "f" and name[1:].isdigit() else format_key(name)
    label = "+".join([*modifiers, "enter" if name == "⏎" else name])
    return label.replace("ctrl+", "^") if short else label


def is_bound(key: str) -> bool:
    return not key.startswith(_NO_KEY)


def _split(text: str) -> list[str]:
    return [key.strip() for key in text.split(",") if key.strip()]


def _every_id() -> list[str]:
    return [*COMMANDS, *(b.id for b in BINDINGS if isinstance(b, Binding) and b.id)]


def _checked_keys(name: str, text: str) -> list[str]:
    if name not in COMMANDS and name not in (known := _every_id()):
        similar = get_close_matches(name, known, n=1)
        advice = f"did you mean {similar[0]}?" if similar else f"they are {', '.join(known)}"
        raise _mistake(name, f"no command has this id; {advice}")
    keys = [key if len(key) == 1 else key.lower().replace(" ", "") for key in _split(text)]
    for key in keys:
        *modifiers, last = key.split("+") if len(key) > 1 else [key]
        is_key = len(last) == 1 or last in _KEY_NAMES or key_to_character(last) is not None
        if not (is_key and _MODIFIERS.issuperset(modifiers)):
            raise _mistake(name, f'{key!r} is not a key; write one such as "ctrl+e" or "f5"')
    return keys


def _owners(chosen: Mapping[str, list[str]]) -> dict[str, str]:
    owners: dict[str, str] = {}
    for name, keys in chosen.items():
        for key in keys:
            if owners.setdefault(key, name) != name:
                raise _mistake(name, f"{key} is already the key of {owners[key]}")
    return owners


def _mistake(name: str, cause: str) -> InputError:
    return InputError(f"keys.{name}: {cause}", config_folder() / "config.toml")
