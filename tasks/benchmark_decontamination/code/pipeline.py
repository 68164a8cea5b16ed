"""Remove the conversations that hold a benchmark question."""

import json

from index import build_index
from scan import find_questions


def read_rows(path):
    with open(path, encoding="utf-8") as source:
        return [json.loads(line) for line in source]


def write_rows(path, rows):
    with open(path, "w", encoding="utf-8") as target:
        for row in rows:
            target.write(json.dumps(row, ensure_ascii=False) + "\n")


def main():
    index = build_index(read_rows("benchmark.jsonl"))
    sizes = {len(run) for run in index}

    clean, contaminated = [], []
    for row in read_rows("raw_dataset.jsonl"):
        question_ids = find_questions(row["messages"], index, sizes)
        if question_ids:
            contaminated.append({"id": row["id"], "question_ids": question_ids})
        else:
            clean.append(row)

    write_rows("processed_dataset.jsonl", clean)
    write_rows("contaminated.jsonl", contaminated)
    print(f"Kept {len(clean)} rows and removed {len(contaminated)}.")


if __name__ == "__main__":
    main()
