"""Keep the first copy of each question."""

import json
import unicodedata


def dedup_key(text):
    folded = unicodedata.normalize("NFC", text).casefold()
    return " ".join(folded.split())


def deduplicate(rows, field):
    seen = set()
    for row in rows:
        key = dedup_key(row[field])
        if key not in seen:
            seen.add(key)
            yield row


def main():
    with open("config.json", encoding="utf-8") as file:
        field = json.load(file)["dedup_field"]
    with open("raw_dataset.jsonl", encoding="utf-8") as source:
        rows = [json.loads(line) for line in source]

    kept = list(deduplicate(rows, field))

    with open("processed_dataset.jsonl", "w", encoding="utf-8") as target:
        for row in kept:
            target.write(json.dumps(row, ensure_ascii=False) + "\n")
    print(f"Read {len(rows)} rows, kept {len(kept)}, dropped {len(rows) - len(kept)}.")


if __name__ == "__main__":
    main()
