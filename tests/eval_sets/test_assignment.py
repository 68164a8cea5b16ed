import random
from itertools import combinations

import pytest

from curator_tui.eval_sets.scoring import best_in_any_order, best_in_order


def tables(count, largest):
    rng = random.Random(0)
    for _ in range(count):
        rows, columns = rng.randint(1, largest), rng.randint(1, largest)
        values = [0] * rng.randint(0, 12) + rng.choice([[1], [5, 11], [1, 2, 3, 7]])
        yield [[rng.choice(values) for _ in range(columns)] for _ in range(rows)]


def worth(table, pairs):
    assert len(set(pairs.values())) == len(pairs)
    assert all(table[row][column] for row, column in pairs.items())
    return sum(table[row][column] for row, column in pairs.items())


def test_any_order_is_as_good_as_scipy():
    optimize = pytest.importorskip("scipy.optimize")
    for table in tables(1000, 14):
        best = zip(*optimize.linear_sum_assignment(table, maximize=True), strict=True)
        assert worth(table, best_in_any_order(table)) == sum(table[r][c] for r, c in best)


def test_in_order_is_as_good_as_brute_force():
    for table in tables(500, 6):
        best = max(
            sum(table[r][c] for r, c in zip(rows, columns, strict=True))
            for size in range(len(table) + 1)
            for rows in combinations(range(len(table)), size)
            for columns in combinations(range(len(table[0])), size)
        )
        pairs = best_in_order(table)
        assert worth(table, pairs) == best
        assert [pairs[row] for row in sorted(pairs)] == sorted(pairs.values())


@pytest.mark.parametrize("pair", [best_in_any_order, best_in_order])
def test_nothing_to_pair(pair):
    assert pair([]) == pair([[], []]) == {}
