"""Turn a text into the set that it is compared by."""

SIZE = 5


def tokenize(text):
    return text.lower().split()


def signature(text):
    tokens = tokenize(text)
    if len(tokens) < SIZE:
        return frozenset([" ".join(tokens)])
    runs = zip(*(tokens[offset:] for offset in range(SIZE)))
    return frozenset(map(" ".join, runs))
