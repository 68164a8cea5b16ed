import random
from statistics import fmean, pstdev

import numpy as np
import pytest
from scipy import stats

from benchmarks.coverage import WORLDS, simulate
from curator_tui.report.intervals import (
    difference,
    estimate,
    newcombe,
    precision,
    replicate_means,
    student_t,
    wilson,
)


def results_of(grid):
    return [list(enumerate(map(float, task))) for task in grid]


@pytest.fixture
def grid():
    """Eight tasks by fifteen people, who differ in skill."""
    rng = np.random.default_rng(0)
    return (rng.normal(size=(8, 1)) + rng.normal(size=15) + rng.normal(size=(8, 15)) > 0) * 1.0


@pytest.mark.parametrize("trials", [1, 2, 7, 30, 1000])
def test_wilson_agrees_with_scipy(trials):
    for solved in {0, 1, trials // 3, trials // 2, trials - 1, trials}:
        theirs = stats.binomtest(solved, trials).proportion_ci(method="wilson")
        assert wilson(solved / trials, trials) == pytest.approx(tuple(theirs), abs=1e-12)


@pytest.mark.parametrize("degrees", [1, 2, 3, 4, 9, 30, 199])
def test_student_t_agrees_with_scipy(degrees):
    assert student_t(degrees) == pytest.approx(stats.t.ppf(0.975, degrees), abs=1e-8)


def test_a_difference_of_equal_rates_is_symmetric_and_adds_in_squares():
    half = wilson(0.5, 40)
    reach = (half.high - 0.5) * 2**0.5
    assert newcombe(0.5, half, 0.5, half) == pytest.approx((-reach, reach))


def test_the_bootstrap_agrees_with_scipys(grid):
    def mean(tasks, people):
        return grid[np.ix_(tasks, people)].mean()

    options = {"n_resamples": 4000, "method": "percentile", "random_state": 0}
    both = stats.bootstrap((np.arange(8), np.arange(15)), mean, vectorized=False, **options)
    people = stats.bootstrap((grid.mean(axis=0),), np.mean, **options)
    ours = replicate_means(results_of(grid), people=True, replicates=4000)
    for replicates, theirs in zip(ours, (people, both), strict=True):
        assert pstdev(replicates) == pytest.approx(theirs.standard_error, rel=0.05)
        ends = np.percentile(replicates, [2.5, 97.5])
        assert ends == pytest.approx(tuple(theirs.confidence_interval), abs=0.025)


@pytest.mark.parametrize(
    ("world", "people", "tasks"), [("easy", 3, 3), ("varied", 12, 3), ("varied", 12, 8)]
)
def test_intervals_hold_the_truth_in_simulated_studies(world, people, tasks):
    held = simulate(WORLDS[world], people, tasks, studies=150)
    plain = held.pop("percentile")
    assert min(held.values()) >= 0.92, held
    if tasks == 3:
        assert plain < 0.9


def test_repeating_each_persons_result_adds_no_certainty():
    once = [1, 0] * 10
    found = estimate(results_of([once] * 10), people=True).these_tasks
    assert found.high - found.low >= 2 * (wilson(0.5, 20).high - 0.5)


def test_many_seeds_of_few_tasks_say_little_of_other_tasks():
    found = estimate(results_of([[1] * 200, [0] * 200, [1] * 200]), people=False)
    assert found.these_tasks.high - found.these_tasks.low < 0.1
    assert found.similar_tasks.high - found.similar_tasks.low > 0.7


def test_a_large_study_gives_narrow_intervals():
    rng = random.Random(0)
    grid = [[rng.random() < 0.7 for _ in range(100)] for _ in range(40)]
    low, high = estimate(results_of(grid), people=True).similar_tasks
    assert low < 0.7 < high < low + 0.07


def test_a_perfect_record_still_has_an_interval():
    found = estimate(results_of([[1] * 10] * 3), people=True)
    assert (found.these_tasks, found.similar_tasks) == (wilson(1, 10), wilson(1, 3))


def test_tasks_weigh_the_same_however_many_played_them():
    assert estimate(results_of([[1] * 9, [0]]), people=True).value == 0.5


def test_one_task_says_nothing_of_others():
    assert estimate(results_of([[1, 0, 1]]), people=True).similar_tasks is None


def test_the_gap_is_people_less_the_agent(grid):
    people = results_of(grid)
    gap = difference(people, [[(who, 0.0) for who, _ in task] for task in people])[2]
    assert gap.value == pytest.approx(fmean(grid.flat))
    assert 0 < gap.these_tasks.low < gap.value < gap.these_tasks.high <= gap.similar_tasks.high


def test_precision_is_wilsons_at_a_half():
    assert "±20 points for each task" in precision(20, 3, 1)
    assert "±10 points for each task" in precision(100, 1, 1)
