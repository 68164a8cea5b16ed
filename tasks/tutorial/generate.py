"""A few everyday exchanges, some padded and some with no answer."""

from curator_tui.toolkit import Case, Dataset, Rng, arrange, dropped, exchanges, kept


def generate(rng: Rng, hidden: bool) -> Dataset:
    rows = [{"prompt": p, "completion": c} for p, c in exchanges(rng, 60 if hidden else 12)]
    sixth = len(rows) // 6
    cases = [kept("tidy rows", row) for row in rows[2 * sixth :]]
    for row in rows[:sixth]:
        padded = {field: f"  {text} " for field, text in row.items()}
        cases.append(Case("padded rows", padded, row))
    for row, blank in zip(rows[sixth : 2 * sixth], rng.cover(["", "  "], sixth), strict=True):
        cases.append(dropped("blank answers", row | {"completion": blank}))
    return Dataset(arrange(rng, cases))
