"""Gather conversations that share a prompt into groups."""


def normalise(prompt):
    return " ".join(prompt.casefold().split())


def find(parents, conversation):
    while conversation in parents:
        conversation = parents[conversation]
    return conversation


def link(parents, first, second):
    low, high = sorted([find(parents, first), find(parents, second)])
    if low != high:
        parents[high] = low


def find_groups(rows):
    """Map each conversation id to the name of its group."""
    parents, owners = {}, {}
    for row in rows:
        owner = owners.setdefault(normalise(row["prompt"]), row["conversation_id"])
        link(parents, owner, row["conversation_id"])
    conversations = {row["conversation_id"] for row in rows}
    return {conversation: find(parents, conversation) for conversation in conversations}
