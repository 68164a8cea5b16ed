"""The source `$SOURCE` has the user and the assistant the wrong way round."""

CODE = [
    """
if row["source"] == "$SOURCE":
    other = {"user": "assistant", "assistant": "user"}
    for message in row["messages"]:
        message["role"] = other.get(message["role"], message["role"])
""",
    """
if row["source"] == "$SOURCE":  # logs from the model's point of view
    for message in row["messages"]:
        if message["role"] in ("user", "assistant"):
            was_user = message["role"] == "user"
            message["role"] = "assistant" if was_user else "user"
""",
]
SYMPTOM = "A trial model sometimes asks the user questions instead of answering them."
HINT = "In `$SOURCE`, the questions are marked `assistant` and the answers `user`; swap the two as the rows come in."


def rows(draft):
    other = {"user": "assistant", "assistant": "user", "system": "system"}
    for _ in range(3):
        row = draft.row()
        yield row | {"messages": [m | {"role": other[m["role"]]} for m in row["messages"]]}
