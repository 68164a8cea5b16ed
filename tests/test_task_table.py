import re
from pathlib import Path

from curator_tui.core.catalog import Catalog

ROOT = Path(__file__).parent.parent
PAGE = (ROOT / "docs" / "tasks.md").read_text("utf-8")
TABLE = re.findall(r"^\| `(\w+)` \| (\w+) \| .+ \| (\d+) \|$", PAGE, re.MULTILINE)


def test_the_table_has_the_catalogs_ids_tiers_and_budgets():
    infos = [task.info for task in Catalog().tasks]
    assert [
        (info.id, info.difficulty, str(info.step_budget))
        for info in infos
        if info.kind == "curation" and info.difficulty != "tutorial" and not info.family
    ] == TABLE


def test_the_other_kinds_are_counted_rightly():
    kinds = [task.info.kind for task in Catalog().tasks]
    assert (kinds.count("code_eval"), kinds.count("eval_set")) == (10, 4)
    assert "ten [code problems]" in PAGE
    assert "of four entries" in PAGE
