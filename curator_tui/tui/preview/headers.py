"""What the preview's bars say."""

from collections.abc import Mapping
from pathlib import PurePath

from rich.style import Style
from rich.text import Text

from curator_tui.base.display import visible
from curator_tui.tui.preview.bars import clickable, spread
from curator_tui.tui.preview.listing import Listing
from curator_tui.tui.preview.shelf import Tab
from curator_tui.tui.themes import Palette

TABS: tuple[Tab, ...] = ("input", "output", "changes", "file")


def top_bar(listings: Mapping[Tab, Listing], current: Tab, width: int, styles: Palette) -> Text:
    """The tabs, then as much of the counts and the tools as there is room for."""
    tabs = Text()
    for number, tab in enumerate(TABS, 1):
        if tab == "file" and tab not in listings:
            continue
        label = _short(listings[tab].dataset.name) if tab == "file" else tab.capitalize()
        style = styles.text if tab in listings else styles.muted
        if tab == current:
            style = Style(color=styles.surface.bgcolor, bgcolor=styles.primary.color, bold=True)
        label = f" {number} {label} " if width >= 62 else f" {label} "
        tabs.append_text(clickable(label, style, f"view('{tab}')"))
    listing = listings.get(current)
    if listing is None:
        return tabs
    status = _filter_status(listing, styles) if listing.filter else listing.status(styles)
    tools = [("Find", "Summary"), ("/", "Σ")]
    choices = [
        Text("  ").join(
            [
                status,
                clickable(find, styles.muted, "find"),
                clickable(f"{summary} ", styles.muted, "summary"),
            ]
        )
        for find, summary in tools
    ]
    return spread(tabs, [*choices, status], width)


def title_bar(title: str, width: int, styles: Palette, *, opened: bool, steps: bool) -> Text:
    """The line above a document, with the buttons that open, step and close it."""
    left = Text().append(f" {visible(title)}", styles.text + Style(bold=opened))
    if not opened:
        return spread(left, [clickable("⏎ Open ", styles.muted, "open"), Text()], width)
    buttons = Text()
    if steps:
        buttons.append_text(clickable(" ← ", styles.special, "sideways(-1)"))
        buttons.append_text(clickable(" → ", styles.special, "sideways(1)"))
    closers = [clickable(label, styles.muted, "close") for label in (" Esc closes ", " × ")]
    return spread(left, [buttons + closer for closer in closers], width)


def _filter_status(listing: Listing, styles: Palette) -> Text:
    assert listing.filter
    words = f" {listing.count:,}{'' if listing.filter.done else '…'} {listing.filter.label} × "
    return clickable(words, styles.match, "clear_filter")


def _short(name: str) -> str:
    text = Text(visible(PurePath(name).name))
    text.truncate(16, overflow="ellipsis")
    return text.plain
