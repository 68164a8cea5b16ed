"""Remove documents that repeat too many of their own lines."""

import json


def is_acceptable(text, max_ratio):
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if not lines:
        return False
    repeats = len(lines) - len(set(lines))
    return repeats / len(lines) <= max_ratio


def main():
    with open("config.json", encoding="utf-8") as file:
        max_ratio = json.load(file)["max_repeat_ratio"]
    with open("raw_dataset.jsonl", encoding="utf-8") as source:
        rows = [json.loads(line) for line in source]

    kept = [row for row in rows if is_acceptable(row["text"], max_ratio)]

    with open("processed_dataset.jsonl", "w", encoding="utf-8") as target:
        for row in kept:
            target.write(json.dumps(row, ensure_ascii=False) + "\n")
    print(f"Read {len(rows)} rows, kept {len(kept)}, dropped {len(rows) - len(kept)}.")


if __name__ == "__main__":
    main()
