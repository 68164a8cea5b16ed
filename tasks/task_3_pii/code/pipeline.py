"""Redact phone numbers, then remove duplicate rows."""

import json

from dedup import deduplicate
from redact import redact_row


def main():
    with open("raw_dataset.jsonl", encoding="utf-8") as source:
        rows = [json.loads(line) for line in source]

    kept = deduplicate([redact_row(row) for row in rows])

    with open("processed_dataset.jsonl", "w", encoding="utf-8") as target:
        for row in kept:
            target.write(json.dumps(row, ensure_ascii=False) + "\n")
    print(f"Read {len(rows)} rows, wrote {len(kept)}.")


if __name__ == "__main__":
    main()
