"""Convert tool-calling chats from an API log to the trainer's format."""

import json

from convert import convert_chat


def main():
    with open("config.json", encoding="utf-8") as file:
        speakers = json.load(file)["speakers"]
    with open("raw_dataset.jsonl", encoding="utf-8") as source:
        rows = [json.loads(line) for line in source]

    converted = []
    for row in rows:
        try:
            turns = convert_chat(row["messages"])
        except ValueError:
            continue
        conversations = [
            {"from": speakers[kind], "value": text} for kind, text in turns
        ]
        converted.append({"id": row["id"], "conversations": conversations})

    with open("processed_dataset.jsonl", "w", encoding="utf-8") as target:
        for row in converted:
            target.write(json.dumps(row, ensure_ascii=False) + "\n")
    print(f"Read {len(rows)} chats, wrote {len(converted)}.")


if __name__ == "__main__":
    main()
