"""Join the segments of a bin into one sequence."""

IGNORED = -100


def collate(members):
    ordered = sorted(members, key=lambda segment: segment.id)
    tokens = [token for segment in ordered for token in segment.tokens]
    trained = [flag for segment in ordered for flag in segment.trained]
    positions = [place for segment in ordered for place in range(len(segment.tokens))]
    labels = [
        token if flag and position else IGNORED
        for token, flag, position in zip(tokens, trained, positions)
    ]
    return {
        "segments": [{"id": item.id, "length": len(item.tokens)} for item in ordered],
        "input_ids": tokens,
        "labels": labels,
        "position_ids": positions,
    }
