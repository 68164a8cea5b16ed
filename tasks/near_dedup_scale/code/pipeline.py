"""Keep one document from each group of near-copies."""

import json
import time

from groups import later_members
from links import find_links
from shingles import signature


def main():
    started = time.perf_counter()
    with open("raw_dataset.jsonl", encoding="utf-8") as source:
        rows = [json.loads(line) for line in source]

    links = find_links([signature(row["text"]) for row in rows])
    copies = later_members(len(rows), links)
    kept = [row for index, row in enumerate(rows) if index not in copies]

    with open("processed_dataset.jsonl", "w", encoding="utf-8") as target:
        for row in kept:
            target.write(json.dumps(row, ensure_ascii=False) + "\n")
    print(f"Kept {len(kept)} of {len(rows)} in {time.perf_counter() - started:.2f} s.")


if __name__ == "__main__":
    main()
