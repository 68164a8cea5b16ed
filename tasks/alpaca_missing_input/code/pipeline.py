"""Turn instruction records into prompts and completions."""

import json


def has_text(value):
    return value is not None and value.strip() != ""


def build_prompt(row, templates):
    fields = {"instruction": row["instruction"], "input": row.get("input")}
    name = "with_input" if has_text(fields["input"]) else "without_input"
    return templates[name].format(**fields)


def main():
    with open("templates.json", encoding="utf-8") as file:
        templates = json.load(file)
    with open("raw_dataset.jsonl", encoding="utf-8") as source:
        rows = [json.loads(line) for line in source]

    with open("processed_dataset.jsonl", "w", encoding="utf-8") as target:
        for row in rows:
            example = {
                "id": row["id"],
                "prompt": build_prompt(row, templates),
                "completion": row["output"],
            }
            target.write(json.dumps(example, ensure_ascii=False) + "\n")
    print(f"Wrote {len(rows)} examples.")


if __name__ == "__main__":
    main()
