"""Export the best-rated answer to each prompt."""

import json

from batches import attach_items
from ratings import latest_ratings
from selection import best_answers


def read_rows(path):
    with open(path, encoding="utf-8") as source:
        return [json.loads(line) for line in source]


def main():
    with open("calibration.json", encoding="utf-8") as source:
        known = json.load(source)
    items = [row for row in read_rows("raw_dataset.jsonl") if row["id"] not in known]
    results = attach_items(read_rows("requests.jsonl"), read_rows("results.jsonl"))
    best = best_answers(items, latest_ratings(results, known))

    with open("processed_dataset.jsonl", "w", encoding="utf-8") as target:
        for row in best:
            target.write(json.dumps(row, ensure_ascii=False) + "\n")
    print(f"Exported {len(best)} of {len(items)} answers.")
    print("One for each prompt:", len({row["prompt"] for row in best}) == len(best))
    print("No calibration items:", not any(row["id"] in known for row in best))


if __name__ == "__main__":
    main()
