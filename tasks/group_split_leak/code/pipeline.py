"""Split conversation turns into a training and a validation set."""

import hashlib
import json

from grouping import find_groups


def is_held_out(key, config):
    text = f"{config['salt']}:{key}"
    number = int(hashlib.sha256(text.encode("utf-8")).hexdigest(), 16)
    return number % 100 < config["validation_percent"]


def write_rows(path, rows):
    with open(path, "w", encoding="utf-8") as target:
        for row in rows:
            target.write(json.dumps(row, ensure_ascii=False) + "\n")


def main():
    with open("config.json", encoding="utf-8") as file:
        config = json.load(file)
    with open("raw_dataset.jsonl", encoding="utf-8") as source:
        rows = [json.loads(line) for line in source]

    groups = find_groups(rows)
    train, validation = [], []
    for row in rows:
        key = groups[row["conversation_id"]]
        (validation if is_held_out(key, config) else train).append(row)

    write_rows("train.jsonl", train)
    write_rows("validation.jsonl", validation)
    print(f"Read {len(rows)} rows in {len(set(groups.values()))} groups.")
    print(f"Train: {len(train)} rows. Validation: {len(validation)} rows.")


if __name__ == "__main__":
    main()
