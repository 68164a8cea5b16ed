"""Pack documents and chats into training sequences."""

import json
import time

from collate import collate
from packing import pack
from segments import to_segments


def main():
    started = time.perf_counter()
    with open("config.json", encoding="utf-8") as source:
        config = json.load(source)
    with open("raw_dataset.jsonl", encoding="utf-8") as source:
        rows = [json.loads(line) for line in source]

    capacity = config["capacity"]
    segments = [segment for row in rows for segment in to_segments(row, capacity)]
    bins = pack(segments, capacity)

    with open("processed_dataset.jsonl", "w", encoding="utf-8") as target:
        for members in bins:
            target.write(json.dumps(collate(members)) + "\n")
    seconds = time.perf_counter() - started
    print(f"Packed {len(rows)} rows into {len(bins)} sequences in {seconds:.2f} s.")


if __name__ == "__main__":
    main()
