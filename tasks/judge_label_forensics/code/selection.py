"""Choose among the answers to one prompt."""


def best_answers(items, ratings):
    rated = [
        {**item, "rating": ratings[item["id"]]}
        for item in items
        if item["id"] in ratings
    ]
    winners = {}
    for row in sorted(rated, key=lambda row: (-row["rating"], row["id"])):
        winners.setdefault(row["prompt"], row["id"])
    return [row for row in rated if winners[row["prompt"]] == row["id"]]
