"""Find the pairs of documents that are similar enough to link."""

import math
from collections import Counter, defaultdict
from itertools import chain

THRESHOLD_PERCENT = 80


def is_similar(first, second):
    common = len(first & second)
    return 100 * common >= THRESHOLD_PERCENT * (len(first) + len(second) - common)


def candidate_pairs(signatures):
    # Similar sets must share one of the first few shingles in any common order.
    counts = Counter(chain.from_iterable(signatures))
    repeated = {shingle for shingle, count in counts.items() if count > 1}
    holders = defaultdict(list)
    for signature in signatures:
        shared = signature & repeated
        spare = len(shared) - math.ceil(len(signature) * THRESHOLD_PERCENT / 100)
        if spare < 0:
            continue
        rarest = sorted(sorted(shared), key=counts.get)[: spare + 1]
        for other in {other for shingle in rarest for other in holders[shingle]}:
            yield other, signature
        for shingle in rarest:
            holders[shingle].append(signature)


def find_links(signatures):
    """Yield pairs of positions."""
    positions = {}
    for index, signature in enumerate(signatures):
        if signature in positions:
            yield positions[signature], index
        else:
            positions[signature] = index
    for first, second in candidate_pairs(list(positions)):
        if is_similar(first, second):
            yield positions[first], positions[second]
