"""Render conversations as training text."""

import json

from formatter import format_chat, is_safe


def main():
    with open("raw_dataset.jsonl", encoding="utf-8") as source:
        rows = [json.loads(line) for line in source]

    written = 0
    with open("processed_dataset.jsonl", "w", encoding="utf-8") as target:
        for row in rows:
            if not is_safe(row["messages"]):
                continue
            record = {"id": row["id"], "text": format_chat(row["messages"])}
            target.write(json.dumps(record, ensure_ascii=False) + "\n")
            written += 1
    print(f"Read {len(rows)} conversations, wrote {written}.")


if __name__ == "__main__":
    main()
