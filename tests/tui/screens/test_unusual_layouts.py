import pytest

from tests.tui.screens.driving import playing


@pytest.mark.parametrize(
    ("task", "shown", "absent"),
    [
        ("csv_null_strings", '«"3.10"→3.1»', "by guess"),
        ("group_split_leak", "dropped rows may be in validation.jsonl", "by guess"),
        ("mixture_quotas", "~33 altered", "by guess"),
        ("resume_exactly_once", "no row comes from sources.jsonl", "by guess"),
        ("sequence_packing", "altered rows are matched by guess", "may be in"),
        ("sequence_packing", "rows may not correspond", "may be in"),
        ("task_2_format", "~50 altered", "may not correspond"),
        ("release_audit", "altered", "may be in"),
    ],
)
async def test_the_changes_do_not_mislead(tmp_path, task, shown, absent):
    async with playing(tmp_path, task) as person:
        await person.press("ctrl+r", "f6", "f10")
        await person.sees(shown)
        assert absent not in person.view()
