"""Who plays what, in which order."""

from curator_tui.study.definition import Study


def order_count(tasks: int) -> int:
    """How many seats make one whole balanced set."""
    return tasks if tasks % 2 == 0 or tasks == 1 else 2 * tasks


def balanced_order(tasks: int, row: int) -> list[int]:
    """A row of a Williams square.

    Over all rows each task comes equally often at each place, and just after each other task.
    """
    first = [(place + 1) // 2 if place % 2 else -(place // 2) for place in range(tasks)]
    order = [(task + row) % tasks for task in first]
    return order[::-1] if row >= tasks else order


def assignment(study: Study, seat: int) -> list[tuple[str, int]]:
    """The task ids and seeds of a seat, counted from 1."""
    lap, row = divmod(seat - 1, order_count(len(study.tasks)))
    chosen = []
    for index in balanced_order(len(study.tasks), row):
        task = study.tasks[index]
        # With the lap added, no order is tied to one seed.
        chosen.append((task.id, task.seeds[(row + lap + index) % len(task.seeds)]))
    return chosen
