"""Gather linked documents into groups."""


def find_root(parents, index):
    while parents[index] != index:
        index = parents[index]
    return index


def later_members(count, links):
    """The positions of the documents that are not the first of their group."""
    parents = list(range(count))
    for first, second in links:
        first, second = find_root(parents, first), find_root(parents, second)
        parents[max(first, second)] = min(first, second)
    return {index for index in range(count) if find_root(parents, index) != index}
