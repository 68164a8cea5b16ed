"""Build the release and its audit."""

import json
from pathlib import Path

from pages import latest_revisions, withdrawn_urls
from release import release

SOURCE = Path("raw_dataset.jsonl")


def build(source):
    config = json.loads(Path("config.json").read_text())
    with open(source, encoding="utf-8") as file:
        rows = [json.loads(line) for line in file]

    latest = latest_revisions(rows)
    withdrawn = withdrawn_urls()
    allowed = [row for row in latest if row["url"] not in withdrawn]
    released = list(release(allowed, config["min_words"]))
    audit = {
        "input": len(rows),
        "superseded": len(rows) - len(latest),
        "withdrawn": len(latest) - len(allowed),
        "too_short": len(allowed) - len(released),
        "released": len(released),
    }
    return released, audit


def main():
    released, audit = build(SOURCE)
    with open("processed_dataset.jsonl", "w", encoding="utf-8") as target:
        for row in released:
            target.write(json.dumps(row, ensure_ascii=False) + "\n")
    Path("audit.json").write_text(json.dumps(audit, indent=2))
    print(audit)


if __name__ == "__main__":
    main()
