"""Tokenize chats for supervised fine-tuning."""

import json

from masking import make_example
from tokenizer import Tokenizer


def main():
    tokenizer = Tokenizer("vocab.txt")
    with open("config.json", encoding="utf-8") as file:
        max_length = json.load(file)["max_length"]
    with open("raw_dataset.jsonl", encoding="utf-8") as source:
        rows = [json.loads(line) for line in source]

    examples = [
        {"id": row["id"], **example}
        for row in rows
        if (example := make_example(row["messages"], tokenizer, max_length))
    ]

    with open("processed_dataset.jsonl", "w", encoding="utf-8") as target:
        for example in examples:
            target.write(json.dumps(example) + "\n")
    print(f"Read {len(rows)} chats, wrote {len(examples)} examples.")


if __name__ == "__main__":
    main()
