"""Decide which rows stand for pages that may be published."""

import csv
from pathlib import Path


def latest_revisions(rows):
    ordered = sorted(rows, key=lambda row: int(row["revision"]))
    latest = {row["url"]: row["id"] for row in ordered}
    return [row for row in rows if latest[row["url"]] == row["id"]]


def withdrawn_urls():
    listed = Path("withdrawals.txt").read_text(encoding="utf-8").split()
    moves = {}
    with open("crawl/responses.csv", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            moves.setdefault(row["url"], []).append(row["location"])
    urls = set()
    while listed:
        url = listed.pop()
        urls.add(url)
        listed += moves.pop(url, [])
    return urls
