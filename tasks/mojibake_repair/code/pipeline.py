"""Restore the text fields of a scraped data set."""

import json

from cleaning import clean_text


def main():
    with open("config.json", encoding="utf-8") as file:
        fields = json.load(file)["text_fields"]
    with open("raw_dataset.jsonl", encoding="utf-8") as source:
        rows = [json.loads(line) for line in source]

    cleaned = [
        {**row, **{field: clean_text(row[field]) for field in fields}} for row in rows
    ]

    with open("processed_dataset.jsonl", "w", encoding="utf-8") as target:
        for row in cleaned:
            target.write(json.dumps(row, ensure_ascii=False) + "\n")
    print(
        f"Read {len(rows)} rows, changed {sum(a != b for a, b in zip(rows, cleaned))}."
    )


if __name__ == "__main__":
    main()
