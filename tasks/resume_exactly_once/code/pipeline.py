"""Finish every source, then gather their rows into the corpus."""

import json
from pathlib import Path

from storage import read_rows
from worker import finish


def main():
    config = json.loads(Path("config.json").read_text())
    with open("processed_dataset.jsonl", "wb") as corpus:
        for source in read_rows(Path("sources.jsonl")):
            folder = Path("sources", source["name"])
            added = finish(folder, config)
            corpus.write((folder / "kept.jsonl").read_bytes())
            print(f"{source['name']}: added {added} rows")


if __name__ == "__main__":
    main()
