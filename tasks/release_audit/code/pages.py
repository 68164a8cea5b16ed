"""Decide which rows stand for pages that may be published."""

import csv
from pathlib import Path


def latest_revisions(rows):
    ordered = sorted(rows, key=lambda row: int(row["revision"]))
    latest = {row["url"]: row["id"] for row in ordered}
    return [row for row in rows if latest[row["url"]] == row["id"]]


def withdrawn_urls():
    listed = Path("withdrawals.txt").read_text(encoding="utf-8").split()
    with open("crawl/responses.csv", encoding="utf-8") as file:
        moves = {row["url"]: row["location"] for row in csv.DictReader(file)}
    urls = set()
    for url in listed:
        while url and url not in urls:
            urls.add(url)
            url = moves.get(url)
    return urls
