"""Build the input ids, attention mask and labels of one chat."""

IGNORE = -100


def encode_chat(messages, tokenizer):
    input_ids, labels = [], []
    for message in messages:
        body = tokenizer.encode(message["content"]) + [tokenizer.end_id]
        is_target = message["role"] == "assistant"
        input_ids += [tokenizer.role_id(message["role"])] + body
        labels += [IGNORE] + (body if is_target else [IGNORE] * len(body))
    return input_ids, labels


def make_example(messages, tokenizer, max_length):
    input_ids, labels = encode_chat(messages, tokenizer)
    input_ids, labels = input_ids[:max_length], labels[:max_length]
    if all(label == IGNORE for label in labels):
        return None

    padding = max_length - len(input_ids)
    attention_mask = [1] * len(input_ids) + [0] * padding
    input_ids += [tokenizer.pad_id] * padding
    labels += [IGNORE] * padding
    return {"input_ids": input_ids, "attention_mask": attention_mask, "labels": labels}
