from hypothesis import given, settings
from hypothesis import strategies as st

from curator_tui.core.edits import occurrences, split_lines
from curator_tui.core.moves import edit_between

texts = st.lists(st.sampled_from(["a\n", "b\n", "aa\n", "\n", "a"]), max_size=9).map("".join)


def test_an_unchanged_file_is_no_action():
    assert edit_between("a.py", "x\n", "x\n") is None


def test_a_new_file_has_no_old_text():
    action = edit_between("a.py", None, "x = 1\n")
    assert (action.old_text, action.new_text) == ("", "x = 1\n")


def test_a_repeated_line_takes_just_enough_context():
    action = edit_between("a.py", "a\nx\nq\nb\nx\nq\n", "a\nx\nq\nb\ny\nq\n")
    assert (action.old_text, action.new_text) == ("b\nx\n", "b\ny\n")


@settings(max_examples=500)
@given(texts, texts)
def test_the_edit_gives_the_text_and_no_line_of_it_is_spare(before, after):
    action = edit_between("a.py", before, after)
    if before == after:
        assert action is None
        return
    (at,) = occurrences(before, action.old_text)
    assert before.replace(action.old_text, action.new_text, 1) == after
    assert at == 0 or before[at - 1] == "\n"
    old, new = split_lines(action.old_text), split_lines(action.new_text)
    if old and new and old[0] == new[0]:
        assert len(list(occurrences(before, "".join(old[1:])))) > 1
