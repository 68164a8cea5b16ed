"""The best one-to-one pairing of rows with columns, in any order or keeping the order."""

from collections.abc import Sequence

Weights = Sequence[Sequence[int]]
"""What each pair is worth. A pair that is worth 0 is never made."""


def best_in_any_order(weights: Weights) -> dict[int, int]:
    """The column of each paired row, by the Hungarian method."""
    useful = [column for column, cells in enumerate(zip(*weights, strict=True)) if any(cells)]
    padding = [0] * max(0, len(weights) - len(useful))
    costs = [[-row[column] for column in useful] + padding for row in weights]
    owners = _cheapest_owners(costs, len(useful) + len(padding))
    return {
        row: useful[column]
        for column, row in enumerate(owners)
        if row is not None and costs[row][column]
    }


def best_in_order(weights: Weights) -> dict[int, int]:
    """The column of each paired row, where later rows get later columns."""
    rows, columns = len(weights), len(weights[0]) if weights else 0
    # best[r][c] is the most that rows from r on and columns from c on can be worth.
    best = [[0] * (columns + 1) for _ in range(rows + 1)]
    for row in reversed(range(rows)):
        here, below = best[row], best[row + 1]
        for column in reversed(range(columns)):
            paired = weights[row][column] + below[column + 1]
            here[column] = max(paired, below[column], here[column + 1])
    pairs, row, column = {}, 0, 0
    while row < rows and column < columns:
        weight = weights[row][column]
        if weight and best[row][column] == weight + best[row + 1][column + 1]:
            pairs[row] = column
            row, column = row + 1, column + 1
        elif best[row][column] == best[row][column + 1]:
            column += 1
        else:
            row += 1
    return pairs


def _cheapest_owners(costs: Weights, columns: int) -> list[int | None]:
    """Each column's row. Rows join one at a time, along the cheapest augmenting path."""
    owners: list[int | None] = [None] * columns
    prices = [0.0] * columns
    for new_row, own_costs in enumerate(costs):
        distance = [cost - price for cost, price in zip(own_costs, prices, strict=True)]
        came_from: list[int | None] = [None] * columns
        unvisited, visited = list(range(columns)), []
        while True:
            column = min(unvisited, key=lambda c: (distance[c], owners[c] is not None))
            if (row := owners[column]) is None:
                break
            unvisited.remove(column)
            visited.append(column)
            base = distance[column] - costs[row][column] + prices[column]
            for other in unvisited:
                if (through := base + costs[row][other] - prices[other]) < distance[other]:
                    distance[other], came_from[other] = through, column
        for other in visited:
            prices[other] += distance[other] - distance[column]
        while (previous := came_from[column]) is not None:
            owners[column], column = owners[previous], previous
        owners[column] = new_row
    return owners
