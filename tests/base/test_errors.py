import shlex
import sys
from pathlib import Path

import pytest

from curator_tui.base import errors


def suggested(extra):
    with pytest.raises(errors.CuratorError, match=r"^This needs no_such_module\. ") as raised:
        errors.require_extra(extra, "json", "no_such_module")
    return shlex.split(str(raised.value).partition("Install it with: ")[2])


def test_a_missing_extra_is_added_to_this_interpreter_and_a_checkout_stays_editable():
    command = suggested("llm")
    assert sys.executable in command
    assert command[-2:] == ["-e", f"{Path(__file__).parents[2]}[llm]"]


def test_an_installed_copy_without_pip_is_told_to_use_uv(monkeypatch, tmp_path):
    monkeypatch.setattr(errors, "__file__", str(tmp_path / "curator_tui" / "base" / "errors.py"))
    monkeypatch.setattr(sys, "executable", "/my tools/python")
    monkeypatch.setitem(sys.modules, "pip", None)
    expected = ["uv", "pip", "install", "--python", "/my tools/python", "curator-tui[web]"]
    assert suggested("web") == expected
