"""Keep the first copy of each row."""


def fingerprint(row):
    return row["prompt"], row["completion"]


def deduplicate(rows):
    first = {}
    for row in rows:
        first.setdefault(fingerprint(row), row)
    return list(first.values())
