"""Look a conversation up in the index."""

from tokens import runs, tokenize


def passages(messages):
    texts = [message["content"] for message in messages]
    return texts


def find_questions(messages, index, sizes):
    found = set()
    for passage in passages(messages):
        tokens = tokenize(passage)
        for size in sizes:
            for run in index.keys() & runs(tokens, size):
                found |= index[run]
    return sorted(found)
