import re

import pytest

from tests.tui.screens.driving import playing


@pytest.mark.parametrize(
    ("task", "shown", "absent"),
    [
        ("csv_null_strings", r'«"\d+\.\d0"→\d+\.\d»', "by guess"),
        ("group_split_leak", "dropped rows may be in validation.jsonl", "by guess"),
        ("mixture_quotas", r"~\d+ altered  \+\d+ added", "by guess"),
        ("resume_exactly_once", "no row comes from sources.jsonl", "by guess"),
        ("sequence_packing", "altered rows are matched by guess", "may be in"),
        ("sequence_packing", "rows may not correspond", "may be in"),
        ("task_2_format", r" 0 dropped  ~\d+ altered  0 added", "may not correspond"),
        ("release_audit", "altered", "may be in"),
    ],
)
async def test_the_changes_do_not_mislead(tmp_path, task, shown, absent):
    async with playing(tmp_path, task) as person:
        await person.press("ctrl+r", "f6", "f10")
        await person.until(lambda: re.search(shown, person.view()))
        assert absent not in person.view()
