"""The data pane's keys, and what the help says of them."""

from textual.binding import Binding, BindingType


def _key(keys: str, action: str, description: str, name: str, *, show: bool = False) -> Binding:
    # With priority, a prompt has the focus before the next key is routed, however fast it comes.
    return Binding(keys, action, description, show=show, priority=True, id=f"preview.{name}")


BINDINGS: list[BindingType] = [
    _key("enter", "open", "Open", "open", show=True),
    _key("slash,ctrl+f", "find", "Find", "find", show=True),
    _key("w", "where", "Where", "where", show=True),
    _key("f", "count", "Count", "count", show=True),
    _key("F", "count(True)", "Count anything", "count_anything"),
    _key("o", "sort", "Sort", "sort", show=True),
    _key("O", "sort(True)", "Sort by anything", "sort_anything"),
    _key("equals_sign", "same_value", "Rows with this value", "same_value"),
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
    _key("a", "fold", "All altered rows", "fold"),
    _key("v", "versus", "Against the previous run", "versus"),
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

QUESTIONS = (
    ("w", 'Keep the rows where a condition holds, such as score > 10 and source == "a"'),
    ("← →", "Choose a column"),
    ("f o =", "Count its values (enter goes to those rows), sort by it, or keep this row's value"),
    ("F O", "Count or sort by anything, such as len(text)"),
    ("/ g b", "Search, go to a line, or keep only broken lines"),
    ("s r c", "Summarise each field, show rows as the file spells them, or copy the row"),
)
CHANGES = (
    ("- ~ +", "Keep only dropped, altered or added rows"),
    ("a", "Also list the rows that have only the changes that all rows share"),
)
HELP = (
    ("1 2 3", "In the data: the input, the output, or the changes between them"),
    *((keys, f"In the data: {words[0].lower()}{words[1:]}") for keys, words in QUESTIONS),
    *((keys, f"In the changes: {words[0].lower()}{words[1:]}") for keys, words in CHANGES),
    ("v", "In the changes: compare with the previous run, or with the input again"),
)
