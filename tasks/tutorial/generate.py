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
    if hidden:  # The visible rows are few and plain, since they are a newcomer's first.
        for text in ["7", "?", "OK", "no", "no", "a  b\r\n\nc\u2028d"]:
            row = {"prompt": text, "completion": text}
            padded = dict.fromkeys(row, f"\u00a0\t{text}\n\u3000")
            cases += [kept("tidy rows", row), Case("padded rows", padded, row)]
        cases.append(kept("tidy rows", rows[0] | {"prompt": ""}))
    return Dataset(arrange(rng, cases))
