"""All conversations of one account fall on the same side of the split."""

import hashlib

from curator_tui.toolkit import Fault

PHASE = "release"
NAMES = ["assign_splits add_split hold_out_accounts", "bucket_of hash_bucket"]
SETTINGS = {"VALIDATION_PERCENT": [10, 15, 20], "SPLIT_SALT": ["v2", "2024", "sft"]}
CONTRACT = """Each conversation gains `split`. Its group is its `account`, stripped and in lower case, or its `id` if the account is null or blank. The group's bucket is the SHA-256 of `$SPLIT_SALT:` followed by the group, in UTF-8, read as one number, modulo 100. A bucket under $VALIDATION_PERCENT is `validation`, and any other is `train`. Conversations with `golden` among their `tags` are always `validation`, and so are all others of their group."""
CODE = [
    r"""
def group_of(row):
    return (row["account"] or "").strip().lower() or row["id"]

def bucket_of(group):
    digest = hashlib.sha256(f"{SPLIT_SALT}:{group}".encode()).hexdigest()
    return int(digest, 16) % 100

def assign_splits(rows):
    golden = {group_of(row) for row in rows if "golden" in row["tags"]}
    for row in rows:
        group = group_of(row)
        held = group in golden or bucket_of(group) < VALIDATION_PERCENT
        row["split"] = "validation" if held else "train"
    return rows
""",
    r'''
def bucket_of(group):
    digest = hashlib.sha256(f"{SPLIT_SALT}:{group}".encode()).digest()
    return int.from_bytes(digest, "big") % 100

def assign_splits(rows):
    """Split by person, so that nobody's habits are on both sides."""
    groups = defaultdict(list)
    for row in rows:
        name = (row["account"] or "").strip().lower() or row["id"]
        groups[name].append(row)
    for name, members in groups.items():
        golden = any("golden" in row["tags"] for row in members)
        held = golden or bucket_of(name) < VALIDATION_PERCENT
        for row in members:
            row["split"] = "validation" if held else "train"
    return rows
''',
]
ODDITIES = {"< VALIDATION_PERCENT": "in range(VALIDATION_PERCENT)"}
FAULTS = [
    Fault(
        "account keeps capitals",
        "A few people have conversations on both sides of the split.",
        "The account is put in lower case before it is hashed.",
        {".strip().lower()": ".strip()"},
    ),
    Fault(
        "anonymous as one group",
        "The conversations without an account have all landed on one side.",
        "Without an account, the conversation's own id is its group.",
        {' or row["id"]': ""},
    ),
    Fault(
        "bucket off by one",
        "The validation set is slightly larger than it should be.",
        "A bucket equal to the percentage is in training.",
        {"< VALIDATION_PERCENT": "<= VALIDATION_PERCENT"},
    ),
    Fault(
        "golden row alone",
        "People with a golden conversation also have conversations in training.",
        "A golden tag moves the whole group to validation.",
        {
            '    golden = {group_of(row) for row in rows if "golden" in row["tags"]}\n': "",
            "group in golden": '"golden" in row["tags"]',
            'golden = any("golden"': 'golden = all("golden"',
        },
    ),
    Fault(
        "account not stripped",
        "Accounts that were logged with a stray space are split apart from their other conversations.",
        "The account is stripped before it is hashed.",
        {".strip().lower()": ".lower()"},
        held_out=True,
    ),
]


def rows(draft):
    def bucket(group):
        return int(hashlib.sha256(f"{draft.SPLIT_SALT}:{group}".encode()).hexdigest(), 16) % 100

    def account(suits):
        while not suits(name := draft.fill("u{100000-999999}")):
            pass
        return name

    percent = draft.VALIDATION_PERCENT
    for change in (str.upper, "{} ".format):
        name = account(lambda n: bucket(n) < percent <= bucket(change(n)))  # noqa: B023
        yield [draft.row(account=name), draft.row(account=change(name))]
    yield draft.row(account=account(lambda n: bucket(n) == percent))
    name = account(lambda n: bucket(n) > percent)
    yield [draft.row(account=name), draft.row(account=name, tags=["golden"])]
    # One anonymous conversation for each side.
    for is_held in (False, True):
        row = draft.row(account=None)
        while (bucket(row["id"]) < percent) != is_held:
            row["id"] = draft.rng.ids(1)[0]
        yield row
