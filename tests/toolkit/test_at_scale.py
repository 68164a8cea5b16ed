from dataclasses import dataclass

import pytest

from curator_tui.toolkit import Dataset, at_scale


@dataclass
class FixedTrial:
    verdicts: dict
    succeeded: bool = True
    large: "FixedTrial | None" = None

    def run(self, dataset):
        return self.large


@pytest.mark.parametrize(
    ("large", "passes"),
    [
        (FixedTrial({"rows": True}), True),
        (FixedTrial({"rows": False}), False),
        (FixedTrial({}, succeeded=False), False),
    ],
)
def test_the_large_run_decides_its_own_class_only(large, passes):
    trial = FixedTrial({"rows": True}, large=large)
    assert at_scale(trial, "scale", lambda: Dataset([])) == {"rows": True, "scale": passes}


def test_wrong_code_never_waits_for_the_large_run():
    verdicts = at_scale(FixedTrial({"rows": False}), "scale", pytest.fail)
    assert verdicts == {"rows": False, "scale": False}


def test_the_visible_part_has_no_large_run():
    assert at_scale(FixedTrial({"rows": True}), "scale", None) == {"rows": True, "scale": True}
