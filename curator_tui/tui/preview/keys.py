"""The preview's keys."""

from textual.binding import Binding, BindingType


def _key(keys: str, action: str, description: str, name: str, *, show: bool = False) -> Binding:
    # With priority, a prompt has the focus before the next key is routed, however fast it comes.
    return Binding(keys, action, description, show=show, priority=True, id=f"preview.{name}")


BINDINGS: list[BindingType] = [
    _key("enter", "open", "Open row", "open", show=True),
    _key("slash,ctrl+f", "find", "Find", "find", show=True),
    _key("escape", "close", "Close", "close"),
    _key("g,colon", "go_to_row", "Go to line", "go_to_row"),
    _key("s", "summary", "Summary", "summary", show=True),
    _key("r", "raw", "Raw rows", "raw"),
    _key("p", "peek", "Row under the list", "peek"),
    _key("c", "copy", "Copy row", "copy"),
    _key("n", "next_stop", "Next change or match", "next"),
    _key("b", "only_broken", "Only broken lines", "broken"),
    _key("minus", "only('dropped')", "Only dropped rows", "dropped"),
    _key("tilde", "only('altered')", "Only altered rows", "altered"),
    _key("plus", "only('added')", "Only added rows", "added"),
    _key("1", "view('input')", "Input", "input"),
    _key("2", "view('output')", "Output", "output"),
    _key("3", "view('changes')", "Changes", "changes"),
    _key("4", "view('file')", "Other file", "file"),
    _key("left_square_bracket", "step_view(-1)", "Previous view", "previous_view"),
    _key("right_square_bracket", "step_view(1)", "Next view", "next_view"),
    _key("up,k", "move(-1)", "Up", "up"),
    _key("down,j", "move(1)", "Down", "down"),
    _key("left,h", "sideways(-1)", "Left", "left"),
    _key("right,l", "sideways(1)", "Right", "right"),
    _key("pageup", "page(-1)", "Page up", "page_up"),
    _key("pagedown,space", "page(1)", "Page down", "page_down"),
    _key("home", "edge(-1)", "First row", "first"),
    _key("end,G", "edge(1)", "Last row", "last"),
]
