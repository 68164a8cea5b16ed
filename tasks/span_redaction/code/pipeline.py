"""Replace the personal data that the detectors found."""

import json

from detections import spans_by_document
from redact import redact


def read_rows(path):
    with open(path, encoding="utf-8") as source:
        return [json.loads(line) for line in source]


def main():
    texts = {row["id"]: row["text"] for row in read_rows("raw_dataset.jsonl")}
    records = read_rows("detections.jsonl")
    spans = spans_by_document(records, texts)

    with open("processed_dataset.jsonl", "w", encoding="utf-8") as target:
        for doc_id, text in texts.items():
            row = {"id": doc_id, "text": redact(text, spans.get(doc_id, []))}
            target.write(json.dumps(row, ensure_ascii=False) + "\n")
    print(f"Applied {len(records)} detections to {len(spans)} of {len(texts)} rows.")


if __name__ == "__main__":
    main()
