"""A word-level tokenizer. A token's id is its line in the vocabulary, from 0."""

import re


class Tokenizer:
    def __init__(self, path):
        with open(path, encoding="utf-8") as file:
            self.tokens = file.read().split()
        self.ids = {token: index for index, token in enumerate(self.tokens)}
        self.end_id = self.ids["<end>"]
        self.pad_id = self.end_id

    def role_id(self, role):
        return self.ids[f"<{role}>"]

    def encode(self, text):
        words = re.findall(r"\w+|[^\w\s]", text.lower())
        return [self.ids.get(word, self.ids["<unk>"]) for word in words]

    def decode(self, ids):
        return " ".join(self.tokens[index] for index in ids)
