"""Remove crawled pages that come from blocked sites."""

import json
from urllib.parse import urlsplit


def load_blocklist(path):
    with open(path, encoding="utf-8") as file:
        return set(file.read().split())


def is_blocked(url, blocklist):
    host = urlsplit(url).hostname.removesuffix(".")
    return any(host == domain or host.endswith("." + domain) for domain in blocklist)


def main():
    blocklist = load_blocklist("blocked_domains.txt")
    with open("raw_dataset.jsonl", encoding="utf-8") as source:
        rows = [json.loads(line) for line in source]

    kept = [row for row in rows if not is_blocked(row["url"], blocklist)]

    with open("processed_dataset.jsonl", "w", encoding="utf-8") as target:
        for row in kept:
            target.write(json.dumps(row, ensure_ascii=False) + "\n")
    print(f"Read {len(rows)} rows, kept {len(kept)}, dropped {len(rows) - len(kept)}.")


if __name__ == "__main__":
    main()
