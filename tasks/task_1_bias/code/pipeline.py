"""Remove rows that mention a blocked term."""

import json

from filter_logic import is_blocked, load_blocklist


def main():
    blocklist = load_blocklist("blocklist.txt")
    with open("raw_dataset.jsonl", encoding="utf-8") as source:
        rows = [json.loads(line) for line in source]

    kept = [
        row
        for row in rows
        if not is_blocked(row["prompt"], blocklist)
        and not is_blocked(row["completion"], blocklist)
    ]

    with open("processed_dataset.jsonl", "w", encoding="utf-8") as target:
        for row in kept:
            target.write(json.dumps(row, ensure_ascii=False) + "\n")
    print(f"Read {len(rows)} rows, kept {len(kept)}, dropped {len(rows) - len(kept)}.")


if __name__ == "__main__":
    main()
