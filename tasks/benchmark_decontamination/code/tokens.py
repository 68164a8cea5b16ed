"""Split text into tokens and runs of tokens."""

import re
import unicodedata

WORD = re.compile(r"\w+")


def words(text):
    return tuple(WORD.findall(text.casefold()))


def tokenize(text):
    return words(unicodedata.normalize("NFKC", text).replace("\u00ad", ""))


def runs(tokens, size):
    return [tokens[start : start + size] for start in range(len(tokens) - size + 1)]
