"""Turn a list of messages into one string."""


def format_turn(message):
    role, content = message["role"], message["content"].strip()
    return f"<|start_header_id|>{role}<|end_header_id|>\n\n{content}<|eot_id|>"


def format_chat(messages):
    turns = [format_turn(message) for message in messages]
    return "<|begin_of_text|>" + "".join(turns)


RESERVED = [
    "<|begin_of_text|>",
    "<|end_of_text|>",
    "<|start_header_id|>",
    "<|end_header_id|>",
    "<|eot_id|>",
]


def is_safe(messages):
    return not any(token in m["content"] for m in messages for token in RESERVED)
