"""Decide which rows are kept."""

from collections import Counter


class Rules:
    def __init__(self, config):
        self.min_words = config["min_words"]
        self.max_copies = config["max_copies"]
        self.copies = Counter()

    def admit(self, row):
        words = row["text"].lower().split()
        key = " ".join(words)
        if len(words) < self.min_words or self.copies[key] >= self.max_copies:
            return False
        self.copies[key] += 1
        return True
