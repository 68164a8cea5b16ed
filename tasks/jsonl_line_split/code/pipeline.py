"""Copy the usable rows of an export, and report how many lines were not usable."""

import json
from pathlib import Path


def parse_row(line, required):
    row = json.loads(line)
    if not isinstance(row, dict) or any(field not in row for field in required):
        raise ValueError("not a complete row")
    return row


def read_rows(path, required):
    rows, skipped = [], 0
    for line in Path(path).read_text(encoding="utf-8").split("\n"):
        if not line.strip():
            continue
        try:
            rows.append(parse_row(line, required))
        except ValueError:
            skipped += 1
    return rows, skipped


def main():
    config = json.loads(Path("config.json").read_text(encoding="utf-8"))
    rows, skipped = read_rows("raw_dataset.jsonl", config["required_fields"])

    with open("processed_dataset.jsonl", "w", encoding="utf-8") as target:
        for row in rows:
            target.write(json.dumps(row, ensure_ascii=False) + "\n")
    report = {"written": len(rows), "skipped": skipped}
    Path("report.json").write_text(json.dumps(report) + "\n", encoding="utf-8")
    print(f"Wrote {len(rows)} rows and skipped {skipped} lines.")


if __name__ == "__main__":
    main()
