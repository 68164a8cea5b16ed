"""Keep the sampled solutions that reach the reference answer."""

import json

from verifier import is_correct


def main():
    with open("config.json", encoding="utf-8") as file:
        commands = json.load(file)["box_commands"]
    with open("raw_dataset.jsonl", encoding="utf-8") as source:
        rows = [json.loads(line) for line in source]

    kept = [row for row in rows if is_correct(row["solution"], row["answer"], commands)]

    with open("processed_dataset.jsonl", "w", encoding="utf-8") as target:
        for row in kept:
            target.write(json.dumps(row, ensure_ascii=False) + "\n")
    print(f"Read {len(rows)} solutions, kept {len(kept)}.")


if __name__ == "__main__":
    main()
