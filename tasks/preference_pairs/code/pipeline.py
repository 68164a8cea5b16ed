"""Turn rated pairs of conversations into preference data."""

import json
from decimal import Decimal

from pairing import make_pair


def main():
    with open("config.json", encoding="utf-8") as file:
        margin = json.load(file, parse_float=Decimal)["tie_margin"]
    with open("raw_dataset.jsonl", encoding="utf-8") as source:
        rows = [json.loads(line) for line in source]

    pairs = [pair for row in rows if (pair := make_pair(row, margin))]

    with open("processed_dataset.jsonl", "w", encoding="utf-8") as target:
        for pair in pairs:
            target.write(json.dumps(pair, ensure_ascii=False) + "\n")
    print(f"Read {len(rows)} rows, wrote {len(pairs)} pairs.")


if __name__ == "__main__":
    main()
