"""Rank two conversations and separate their prompt from their replies."""

from decimal import Decimal


def parse_score(value):
    return None if value is None else Decimal(value)


def rank(row, margin):
    """The better and the worse conversation, or None without a clear preference."""
    score_a, score_b = parse_score(row["score_a"]), parse_score(row["score_b"])
    if score_a is None or score_b is None:
        return None
    if abs(score_a - score_b) <= margin:
        return None
    if score_a > score_b:
        return row["conversation_a"], row["conversation_b"]
    return row["conversation_b"], row["conversation_a"]


def split_prompt(chosen, rejected):
    prompt = []
    while chosen and rejected and chosen[0] == rejected[0]:
        prompt.append(chosen[0])
        chosen, rejected = chosen[1:], rejected[1:]
    return prompt, chosen, rejected


def is_reply(messages):
    return bool(messages) and messages[0]["role"] == "assistant"


def make_pair(row, margin):
    ranked = rank(row, margin)
    if ranked is None:
        return None
    prompt, chosen, rejected = split_prompt(*ranked)
    if not is_reply(chosen) or not is_reply(rejected):
        return None
    return {"id": row["id"], "prompt": prompt, "chosen": chosen, "rejected": rejected}
