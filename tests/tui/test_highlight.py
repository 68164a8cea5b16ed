import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator_tui.base.display import visible
from curator_tui.data.text_diff import changed_spans
from curator_tui.tui import highlight, themes
from curator_tui.tui.themes import palette

THEME = themes.load_bundled("dark")
STYLES = palette(THEME)
ANY_TEXT = st.text(st.sampled_from('ab -+@"\\{[/]\n\r\t\0\x1b\ud800\u200b\ufeff漢\u0301'))


def styled(text, style):
    return [text.plain[s.start : s.end] for s in text.spans if s.style == style and s.end > s.start]


@pytest.mark.parametrize(
    ("name", "source", "comment"),
    [
        ("lib/clean.py", "return 1 # why", "# why"),
        ("javascript", "return 1 // why", "// why"),
        ("a.c", "return 1; /* why */", "/* why */"),
        ("A.CPP", "return 1; // why", "// why"),
    ],
)
def test_code_takes_the_themes_colours(name, source, comment):
    text = highlight.highlight_code(source, name, THEME)
    assert styled(text, STYLES.keyword) == ["return"]
    assert styled(text, STYLES.comment) == [comment]


def test_an_unknown_language_is_plain():
    assert highlight.highlight_code("return 1", "notes.txt", THEME).spans == []


def test_styles_stay_in_place_after_a_picture():
    text = highlight.highlight_json('{"a\u200b": "<|im_end|>[/x]", "n": 12}', THEME)
    assert styled(text, STYLES.key) == ['"a‹U+200B›"', '"n"']
    assert styled(text, STYLES.number) == ["12"]
    assert styled(text, STYLES.special) == ["<|im_end|>", "‹U+200B›"]


def test_a_diff_marks_its_lines_and_the_changed_words():
    diff = "--- a.py\n+++ a.py\n@@ -1,2 +1,2 @@\n keep()\n-x = low(1)\n+x = lower(1)\n"
    text = highlight.highlight_diff(diff, THEME)
    assert styled(text, STYLES.removed_line) == ["-x = low(1)"]
    assert styled(text, STYLES.added_line) == ["+x = lower(1)"]
    assert (styled(text, STYLES.deleted), styled(text, STYLES.inserted)) == (["low"], ["lower"])


def test_huge_text_is_whole_though_only_its_start_is_coloured():
    source = "x = 1\0\n" * 30_000
    text = highlight.highlight_code(source, "python", THEME)
    assert text.plain == visible(source, keep_lines=True)
    assert max(span.end for span in text.spans) <= highlight.MAX_LEXED_CHARS


@given(ANY_TEXT)
def test_any_text_comes_out_visible_and_whole(source):
    for text in (
        highlight.highlight_json(source, THEME),
        highlight.highlight_code(source, "python", THEME),
        highlight.highlight_diff(source, THEME),
        highlight.highlight_plain(source, THEME),
    ):
        assert text.plain == visible(source, keep_lines=True)
        assert all(0 <= span.start <= span.end <= len(text) for span in text.spans)


def test_a_change_in_text_without_spaces_is_no_wider_than_it_need_be():
    assert changed_spans("我今天在家", "我明天在家") == [(1, 2, 1, 2)]


@given(ANY_TEXT, ANY_TEXT)
def test_changed_spans_turn_the_old_text_into_the_new(old, new):
    rebuilt = old
    for change in reversed(changed_spans(old, new)):
        put_in = new[change.new_start : change.new_end]
        rebuilt = rebuilt[: change.old_start] + put_in + rebuilt[change.old_end :]
    assert rebuilt == new
