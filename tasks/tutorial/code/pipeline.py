"""Tidy a small set of questions and answers."""

import json


def tidy(row):
    return {
        "id": row["id"],
        "prompt": row["prompt"].strip(),
        "completion": row["completion"].strip(),
    }


def main():
    with open("raw_dataset.jsonl", encoding="utf-8") as source:
        rows = [tidy(json.loads(line)) for line in source]

    kept = [row for row in rows if row["completion"]]

    with open("processed_dataset.jsonl", "w", encoding="utf-8") as target:
        for row in kept:
            target.write(json.dumps(row, ensure_ascii=False) + "\n")
    print(f"Read {len(rows)} rows, kept {len(kept)}.")


if __name__ == "__main__":
    main()
