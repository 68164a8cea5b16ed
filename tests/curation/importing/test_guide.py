import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import ROOT


@pytest.mark.sweep
def test_the_authoring_guide_works_as_typed_in_an_empty_folder(tmp_path):
    guide = (ROOT / "docs/authoring.md").read_text("utf-8")
    script = "".join(re.findall(r"(?ms)^```sh\n(.*?)^```", guide))
    settings = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    settings |= {
        f"GIT_{who}_{x}": "x" for who in ("AUTHOR", "COMMITTER") for x in ("NAME", "EMAIL")
    }
    settings |= {"GIT_CONFIG_GLOBAL": os.devnull}
    done = subprocess.run(
        ["bash", "-ec", script],
        cwd=tmp_path,
        env=os.environ | settings,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    (shown,) = re.findall(r"(?ms)^```text\n(.*?)^```", guide)
    assert shown in done.stdout
    imported, added = done.stdout.split("Added to part_numbers")
    for survivor in ("ignores settings.json", '> settings["fewest_words"]'):
        assert survivor in imported and survivor not in added
