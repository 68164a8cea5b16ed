"""Pages that quote a benchmark question go, and no others."""

from family import prose

from curator_tui.toolkit import Fault

PHASE = "overlap"
NAMES = ["decontaminate drop_benchmark_leaks remove_eval_overlap", "ngrams token_windows"]
SETTINGS = {"NGRAM_WORDS": [8, 9, 10]}
CONTRACT = """`data/benchmark.jsonl` holds evaluation items. A page is dropped if $NGRAM_WORDS consecutive tokens of some item's `question` also occur consecutively in its `text`, even across lines. A token is a run of letters and digits in lower case. A question with fewer tokens than that must occur whole, as consecutive tokens. The `answer` plays no part."""
CODE = [
    r'''
def ngrams(tokens, size):
    return {tuple(tokens[n : n + size]) for n in range(len(tokens) - size + 1)}

def benchmark_index():
    """The n-grams to look for, by their length."""
    index = defaultdict(set)
    for line in read_list("benchmark.jsonl"):
        item = json.loads(line)
        question = tokenize(item["question"])
        size = min(len(question), NGRAM_WORDS)
        index[size] |= ngrams(question, size)
    return index

def is_contaminated(text, index):
    tokens = tokenize(text)
    return any(ngrams(tokens, size) & grams for size, grams in index.items())

def decontaminate(rows):
    index = benchmark_index()
    return [row for row in rows if not is_contaminated(row["text"], index)]
''',
    r"""
def benchmark_phrases():
    phrases = []
    for item in map(json.loads, read_list("benchmark.jsonl")):
        question = tokenize(item["question"])
        size = min(len(question), NGRAM_WORDS)
        for start in range(len(question) - size + 1):
            phrases.append(" ".join(question[start : start + size]))
    return phrases

def decontaminate(rows):
    # The spaces at both ends keep a phrase from matching inside a word.
    needles = [f" {phrase} " for phrase in benchmark_phrases()]
    clean = []
    for row in rows:
        haystack = " ".join(["", *tokenize(row["text"]), ""])
        if not any(needle in haystack for needle in needles):
            clean.append(row)
    return clean
""",
]
ODDITIES = {"min(len(question), NGRAM_WORDS)": "len(question[:NGRAM_WORDS])"}
FAULTS = [
    Fault(
        "last window missed",
        "A page that quotes the end of a benchmark question was not removed.",
        "The last run of tokens starts at `len - size`, so the range needs `+ 1`.",
        {" - size + 1)": " - size)"},
    ),
    Fault(
        "short questions skipped",
        "The shortest benchmark questions still occur in the corpus word for word.",
        "A question shorter than the window must be looked for whole.",
        {"min(len(question), NGRAM_WORDS)": "NGRAM_WORDS"},
    ),
    Fault(
        "answers indexed",
        "Pages are removed as contaminated that quote no benchmark question.",
        "Only the questions are indexed, not the answers.",
        {'tokenize(item["question"])': 'tokenize(item["question"] + " " + item["answer"])'},
    ),
    Fault(
        "two tokenisers",
        "Benchmark questions with a lot of punctuation are not caught.",
        "The questions must be cut into tokens in the same way as the pages.",
        {'tokenize(item["question"])': 'item["question"].lower().rstrip("?").split()'},
    ),
    Fault(
        "window one too long",
        "Pages that quote just enough of a benchmark question are kept.",
        "The window is exactly as long as the setting says.",
        {"min(len(question), NGRAM_WORDS)": "min(len(question), NGRAM_WORDS + 1)"},
        held_out=True,
    ),
]
NEAR_MISSES = {"window one too short": {"question), NGRAM_WORDS)": "question), NGRAM_WORDS - 1)"}}
_QUESTIONS = [
    "If {name} shares {12-96} {fruit} equally among {count} friends how many does each friend receive in the end?",
    "A train leaves {town} at {5-11} and travels {40-90} miles every hour so when does it pass {town2}?",
    "Which gas do the leaves of a {plant} take from the air during {count} hours of bright {season} daylight?",
    "What is left from {50-99} pounds after {name} buys {count} tickets that cost {2-4} pounds apiece today?",
]
_PUNCTUATED = "{name}'s recipe (serves {2-9}) needs {100-400}g flour, {2-6} eggs, and milk: what's needed, roughly, for {10-30}?"
_ANSWER = (
    "Work through it one step at a time and then check whether {10-99} fits every condition given"
)


def rows(draft):
    size = draft.NGRAM_WORDS
    first, second, third, fourth = (draft.fill(q) for q in draft.rng.shuffled(_QUESTIONS))
    short, punctuated = draft.fill("Who founded {town} in {1200-1800}?"), draft.fill(_PUNCTUATED)
    answer = draft.fill(_ANSWER)
    for question in (first, second, third, fourth, short, punctuated):
        given = answer if question is fourth else draft.fill("{2-99}")
        draft.side["benchmark.jsonl"].append({"question": question, "answer": given})
    for quoted in (
        fourth.upper(),
        " ".join(first.split()[-size:]),
        " ".join(second.split()[1 : size + 1]).replace(" ", "\n", 1),
        " ".join(third.split()[: size - 1]) + " ...",
        short,
        punctuated,
        answer + ".",
    ):
        yield draft.row(text=f"{prose(draft)}\nFrom the quiz night: {quoted}")
