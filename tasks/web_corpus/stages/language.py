"""Pages stay if they are in a wanted language with enough confidence."""

from family import prose

from curator_tui.toolkit import Fault, paragraph

PHASE = "filters"
NAMES = ["filter_language keep_languages language_gate", "language_ok is_wanted_language"]
SETTINGS = {
    "LANGUAGES": [["en", "de"], ["en", "fr"], ["de", "en", "fr"]],
    "MIN_LANG_SCORE": [0.5, 0.6, 0.7],
    "MIN_LANG_SCORE_SHORT": [0.8, 0.85],
    "SHORT_TEXT_CHARS": [400, 450, 500],
}
CONTRACT = """A page stays only if its `lang` is one of $LANGUAGES and its `lang_score` is at least $MIN_LANG_SCORE. The detector is less reliable on short pages, so one whose `text` has fewer than $SHORT_TEXT_CHARS characters needs at least $MIN_LANG_SCORE_SHORT. A page whose score is null is dropped."""
CODE = [
    r"""
def required_score(text):
    return MIN_LANG_SCORE_SHORT if len(text) < SHORT_TEXT_CHARS else MIN_LANG_SCORE

def language_ok(row):
    score = row["lang_score"] or 0.0
    return row["lang"] in LANGUAGES and score >= required_score(row["text"])

def filter_language(rows):
    return [row for row in rows if language_ok(row)]
""",
    r'''
def filter_language(rows):
    """Trust the detector less when it had little to go on."""
    wanted = []
    for row in rows:
        score, text = row["lang_score"], row["text"]
        if row["lang"] not in LANGUAGES:
            continue
        threshold = MIN_LANG_SCORE
        if len(text) < SHORT_TEXT_CHARS:
            threshold = MIN_LANG_SCORE_SHORT
        if score is None or score < threshold:
            continue
        wanted.append(row)
    return wanted
''',
]
ODDITIES = {
    'row["lang_score"] or 0.0': 'row["lang_score"] or -1',
    'row["lang"] not in LANGUAGES': 'row["lang"] not in set(LANGUAGES)',
}
FAULTS = [
    Fault(
        "threshold excluded",
        "Pages that just meet the confidence threshold are dropped.",
        "A score equal to the threshold is enough.",
        {"score >= required": "score > required", "score < threshold": "score <= threshold"},
    ),
    Fault(
        "missing score trusted",
        "Pages that the language detector failed on are in the corpus.",
        "A null score drops the page.",
        {"or 0.0": "or 1.0", "score is None or score": "score is not None and score"},
    ),
    Fault(
        "length in bytes",
        "Some short pages with accents pass on a low language score.",
        "The length is counted in characters, and UTF-8 bytes are more.",
        {"len(text)": 'len(text.encode("utf-8"))'},
    ),
    Fault(
        "score rounded",
        "Pages slightly under the confidence threshold get through.",
        "The score is compared as it is, without rounding.",
        {
            "and score >=": "and round(score, 1) >=",
            "or score < threshold": "or round(score, 1) < threshold",
        },
    ),
    Fault(
        "length in words",
        "Pages of middling confidence are dropped even when they are long.",
        "The limit for a short page is in characters, not words.",
        {"len(text)": "len(text.split())"},
        held_out=True,
    ),
]
NEAR_MISSES = {"limit counts as short": {"< SHORT_TEXT_CHARS": "<= SHORT_TEXT_CHARS"}}
_ABROAD = {
    "de": "Der Gemeinderat von {town} hat am Montag beschlossen, die Bücherei für {3-12} Wochen zu schließen. Laut {name} {surname} müssen das Dach und die Türen erneuert werden. Während der Arbeiten können Bücher im Rathaus von {town2} zurückgegeben werden, wo täglich etwa {20-90} Gäste erwartet werden.",
    "fr": "Le marché de {town} a déménagé près de la rivière pour {3-12} semaines. Selon {name} {surname}, les étals seront plus nombreux cet été, et une navette reliera le quartier à {town2}. Près de {20-90} commerçants ont déjà réservé leur place pour la fête de dimanche.",
    "es": "El ayuntamiento de {town} abrirá la piscina durante {3-12} semanas más este año. Según {name} {surname}, la decisión llegó después de recibir {20-90} cartas de los vecinos. Habrá también un autobús desde {town2} todos los sábados por la mañana y por la tarde.",
}


def rows(draft):
    low, high, limit = draft.MIN_LANG_SCORE, draft.MIN_LANG_SCORE_SHORT, draft.SHORT_TEXT_CHARS
    for score in (low, round(low - 0.01, 2), round(low + 0.07, 2), None, 0.31):
        yield draft.row(lang_score=score, text=prose(draft, 4))
    for lang, template in _ABROAD.items():
        yield draft.row(lang=lang, text=draft.fill(template))
    between = round(high - 0.04, 2)
    for start, length in (("Café society: ", limit - 1), ("", limit)):
        text = (start + paragraph(draft.rng, 9))[: length - 1].strip().ljust(length, ".")
        yield draft.row(lang_score=between, text=text)
