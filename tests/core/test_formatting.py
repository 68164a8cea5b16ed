import tempfile

from curator_tui import DataCuratorEnvironment
from curator_tui.core.formatting import same_program


def test_layout_is_the_same_program_and_a_changed_value_is_not():
    assert same_program(
        'def f():\n  """Text.  """\n  return (1)', 'def f():\n    """Text."""\n    return 1\n'
    )
    assert not same_program("x = 1\n", "x = 2\n")
    assert not same_program("x = 1\n", "x = (\n")


def test_comparing_programs_leaves_no_code_in_the_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert not same_program("secret = 1\n", "secret = 2\n")
    assert list(tmp_path.iterdir()) == []


def test_an_edit_that_begins_with_a_byte_order_mark_is_graded():
    assert same_program("\ufeffx = 1\n", "x = 1\n")
    with DataCuratorEnvironment() as environment:
        environment.reset("task_1_bias")
        read = {"command": "read_file", "filepath": "filter_logic.py"}
        text = environment.step(read)[0].terminal_output
        edit = {"command": "search_and_replace", "old_text": text, "new_text": f"\ufeff{text}"}
        assert environment.step(read | edit)[0].last_command_status == "Success"
        _, _, done, info = environment.step({"command": "submit"})
    assert (done, info["outcome"], info["score"]) == (True, "submitted", 0)
