"""Convert a spreadsheet export of questions and answers to JSON Lines."""

import csv
import json

MISSING = {""}


def read_cell(cell):
    if cell in MISSING:
        return None
    return cell


def read_table(path):
    with open(path, encoding="utf-8", newline="") as source:
        return [
            {column: read_cell(cell) for column, cell in record.items()}
            for record in csv.DictReader(source)
        ]


def main():
    with open("config.json", encoding="utf-8") as file:
        required = json.load(file)["required_columns"]
    rows = read_table("raw_dataset.csv")
    kept = [row for row in rows if all(row[name] is not None for name in required)]

    with open("processed_dataset.jsonl", "w", encoding="utf-8") as target:
        for row in kept:
            target.write(json.dumps(row, ensure_ascii=False) + "\n")
    print(f"Read {len(rows)} rows, kept {len(kept)}, dropped {len(rows) - len(kept)}.")


if __name__ == "__main__":
    main()
