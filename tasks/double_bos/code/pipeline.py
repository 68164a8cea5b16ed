"""Encode texts from several sources as sequences of token ids."""

import json
import re

TOKEN = re.compile(r"</?s>|\w+|\S")


def load_json(path):
    with open(path, encoding="utf-8") as file:
        return json.load(file)


def encode(text, vocab, config):
    start, end = config["bos_id"], config["eos_id"]
    known = {**vocab, "<s>": start, "</s>": end}
    ids = [known.get(token, config["unk_id"]) for token in TOKEN.findall(text)]
    while ids[0] == start:
        ids.pop(0)
    while ids[-1] == end:
        ids.pop()
    return [start, *ids, end]


def main():
    vocab, config = load_json("vocab.json"), load_json("config.json")
    with open("raw_dataset.jsonl", encoding="utf-8") as source:
        rows = [json.loads(line) for line in source]

    with open("processed_dataset.jsonl", "w", encoding="utf-8") as target:
        for row in rows:
            ids = encode(row["text"], vocab, config)
            target.write(json.dumps({"id": row["id"], "input_ids": ids}) + "\n")
    print(f"Encoded {len(rows)} rows.")


if __name__ == "__main__":
    main()
