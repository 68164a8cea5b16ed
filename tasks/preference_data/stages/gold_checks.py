"""Annotators who fail too many of the hidden test questions do not count."""

from family import comparison, newcomer, vote

from curator_tui.toolkit import Fault

PHASE = "annotators"
NAMES = [
    "drop_unreliable apply_gold_checks filter_by_accuracy",
    "unreliable_annotators failed_annotators",
]
SETTINGS = {"MIN_CHECKS": [4, 5], "MIN_ACCURACY": [0.6, 0.75]}
CONTRACT = """`data/gold_checks.jsonl` logs answers to test questions: `login`, `question_id`, what was `given` and what was `expected`. Only a login's first line for each question counts. A null answer is a wrong one. An annotator who has answered at least $MIN_CHECKS questions, and whose share of right answers is under $MIN_ACCURACY, has all their votes removed."""
CODE = [
    r"""
def unreliable_annotators():
    results = defaultdict(dict)
    for check in read_lines("gold_checks.jsonl"):
        is_right = check["given"] == check["expected"]
        results[check["login"]].setdefault(check["question_id"], is_right)
    return {
        login
        for login, answers in results.items()
        if len(answers) >= MIN_CHECKS
        and sum(answers.values()) / len(answers) < MIN_ACCURACY
    }

def drop_unreliable(rows):
    excluded = unreliable_annotators()
    for row in rows:
        row["votes"] = [v for v in row["votes"] if v["annotator"] not in excluded]
    return rows
""",
    r'''
def unreliable_annotators():
    seen, asked, right = set(), Counter(), Counter()
    for check in read_lines("gold_checks.jsonl"):
        attempt = check["login"], check["question_id"]
        if attempt in seen:
            continue
        seen.add(attempt)
        asked[check["login"]] += 1
        right[check["login"]] += check["given"] == check["expected"]
    tested = [login for login in asked if asked[login] >= MIN_CHECKS]
    return [login for login in tested if right[login] / asked[login] < MIN_ACCURACY]

def drop_unreliable(rows):
    """Test questions with a known answer are mixed into everybody's queue."""
    excluded = set(unreliable_annotators())
    for row in rows:
        row["votes"] = [v for v in row["votes"] if v["annotator"] not in excluded]
    return rows
''',
]
ODDITIES = {">= MIN_CHECKS": "> MIN_CHECKS - 1"}
FAULTS = [
    Fault(
        "threshold excluded",
        "Annotators who are exactly at the pass mark have lost their votes.",
        "A share equal to the minimum passes.",
        {"< MIN_ACCURACY": "<= MIN_ACCURACY"},
    ),
    Fault(
        "judged one question late",
        "Some annotators who failed their first set of test questions still count.",
        "An annotator who has answered exactly the minimum number of questions is judged.",
        {">= MIN_CHECKS": "> MIN_CHECKS"},
    ),
    Fault(
        "retries count",
        "Annotators who failed the test questions and then retried them still count.",
        "Only the first answer to each question counts.",
        {
            '.setdefault(check["question_id"], is_right)': '[check["question_id"]] = is_right',
            '        attempt = check["login"], check["question_id"]\n        if attempt in seen:\n            continue\n        seen.add(attempt)\n': "",
            "seen, asked, right = set(), ": "asked, right = ",
        },
    ),
    Fault(
        "integer division",
        "Annotators with a single wrong answer have lost all their votes.",
        "`//` makes every share under 1 into 0.",
        {") / len(answers)": ") // len(answers)", "] / asked[login]": "] // asked[login]"},
    ),
    Fault(
        "unanswered checks skipped",
        "Annotators who leave the test questions blank still count.",
        "A null answer counts, as a wrong one.",
        {
            '    for check in read_lines("gold_checks.jsonl"):\n': '    for check in read_lines("gold_checks.jsonl"):\n        if not check["given"]:\n            continue\n'
        },
        held_out=True,
    ),
]


def rows(draft):
    least = draft.MIN_CHECKS
    at_the_mark = "rrrww" if draft.MIN_ACCURACY == 0.6 else "rrrwrrrw"
    log, key = [], [draft.pick("ab", "ba") for _ in range(8)]
    for first, retried in (
        (at_the_mark, ""),
        ("r" + "w" * (least - 1), ""),
        ("w" * (least - 1), ""),
        ("rrrrrrrw", ""),
        ("rr----", ""),
        ("rwwwr", "r" * 9),
    ):
        who = newcomer(draft)
        retries = ((1 + n % 3, result) for n, result in enumerate(retried))
        for number, result in (*enumerate(first), *retries):
            right, wrong = key[number]
            given = {"r": right, "w": wrong, "-": None}[result]
            log.append(
                {"login": who, "question_id": f"g{number + 1}", "given": given, "expected": right}
            )
        yield comparison(draft, extra=[vote(draft, "a", annotator=who)])
    draft.side["gold_checks.jsonl"] += log
