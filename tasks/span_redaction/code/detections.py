"""Collect what the detectors report."""

from collections import defaultdict

from regions import Span

UNIT_BYTES = {"utf-32-le": 4, "utf-16-le": 2, "utf-8": 1}


def to_index(text, offset, encoding):
    before = text.encode(encoding)[: offset * UNIT_BYTES[encoding]]
    return len(before.decode(encoding, errors="ignore"))


def agrees(record, text, encoding):
    start, end = (to_index(text, record[key], encoding) for key in ("start", "end"))
    return text[start:end] == record["match"]


def find_encoding(records, texts):
    echoes = [record for record in records if "match" in record]
    return next(
        encoding
        for encoding in UNIT_BYTES
        if all(agrees(record, texts[record["doc_id"]], encoding) for record in echoes)
    )


def read_detector(records, texts):
    encoding = find_encoding(records, texts)
    found = defaultdict(list)
    for record in records:
        text = texts[record["doc_id"]]
        start = to_index(text, record["start"], encoding)
        end = to_index(text, record["end"], encoding)
        found[record["doc_id"]].append(Span(start, end, record["label"]))
    return found


def spans_by_document(records, texts):
    by_detector = defaultdict(list)
    for record in records:
        by_detector[record["detector"]].append(record)

    spans = {}
    for reported in by_detector.values():
        for doc_id, found in read_detector(reported, texts).items():
            spans.setdefault(doc_id, []).extend(found)
    return spans
