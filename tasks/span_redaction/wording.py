"""Templates. In a region, `~` separates the parts that its spans begin and end between."""

from typing import NamedTuple


class Region(NamedTuple):
    template: str
    spans: list[tuple[int, int, str]]
    """The first part, the part after the last, and the label. The first span names the region."""


def single(template: str, label: str) -> Region:
    return Region(template, [(0, 1, label)])


SINGLES = [
    single("{name} {surname}", "PERSON"),
    single("{name}.{surname}@{site}", "EMAIL"),
    single("(202) 555-01{10-99}", "PHONE"),
    single("{2-180} {surname} {Road|Lane|Close}, {town}", "ADDRESS"),
]
FOREIGN = [
    single("{Zoë|Renée|Søren|Łucja} {Marrowbý|Quillón|Ølstrand}", "PERSON"),
    single("{𠮷田|𠮷川}{花子|太郎}", "PERSON"),
]
DECOMPOSED = single("{Rene\u0301e|Zoe\u0308} {surname}", "PERSON")
NESTED = [
    Region("{2-180} ~{surname}~ Road, {town}", [(0, 3, "ADDRESS"), (1, 2, "PERSON")]),
    Region("{name}~.~{surname}~@{site}", [(0, 4, "EMAIL"), (0, 1, "PERSON"), (2, 3, "PERSON")]),
]
CHAINED = [
    Region(
        "{name} ~{surname}~ Road, ~{town}~ Veterinary Clinic",
        [(3, 5, "ORG"), (0, 2, "PERSON"), (1, 4, "ADDRESS")],
    ),
    Region(
        "{name} ~{surname}~ Memorial Gardens, ~{town}~ Dental",
        [(1, 4, "ADDRESS"), (0, 2, "PERSON"), (3, 5, "ORG")],
    ),
]
TIES = [
    Region("{2000-9999} ~{1000-9999}~ {1000-9999}", [(0, 2, "PHONE"), (1, 3, "ACCOUNT")]),
    Region("{2000-9999}-~{1000-9999}~-{1000-9999}", [(0, 2, "ACCOUNT"), (1, 3, "PHONE")]),
    Region("{name} {surname}", [(0, 1, "ORG"), (0, 1, "PERSON")]),
]
# The person is the longer in bytes, and the organisation in code points.
WIDE = Region(
    "{Ярослава|Светлана} ~{Ковалюк|Лесникова}~ and Partners", [(1, 3, "ORG"), (0, 2, "PERSON")]
)
TOUCHING = [
    [single("{name} {surname}", "PERSON"), single("<{name}@{site}>", "EMAIL")],
    [single("{name}", "PERSON"), single("{surname}", "PERSON")],
]

# `<>` is where a region goes.
FRAMES = [
    "Please pass this on to <> before {day}.",
    "The booking for the {event} is under <>.",
    "For the {thing} that was left at the {place}, try <>",
    "<> is what the {job} wrote on the form.",
    "Our records still show <>, which was right in {month}.",
    "My {relative} gave me these details: <>. Are they current?",
    "Questions about the {feature} should go to <>, not to {group}.",
    "Send the {company} invoice to <> by {day}.",
]
OPENINGS = {
    "accents": [
        "Grüße aus {town}!",
        "The café charged £{3-20} — far too much.",
        "Спасибо за ответ.",
        "ありがとうございます。",
        "“Très bien,” said the {job}.",
    ],
    "emoji": [
        "What a {event} 🎉🎉",
        "Thanks again 🙏",
        "Lost my {thing} 😭 on {day}.",
        "👩‍🔧 The {feature} is mended.",
    ],
    "marks": [
        "The cafe\u0301 by the {place} has closed.",
        "Scho\u0308ne Gru\u0308ße aus {town}.",
        "I attach my re\u0301sume\u0301 for the post of {job}.",
        "Hasta man\u0303ana, and bring the ½ m² of ﬁne cloth.",
    ],
}

# More regions by class, each reported by one detector alone.
FROM_ONE_DETECTOR = {
    "nested spans of one detector": [
        *NESTED,
        Region(
            "The ~{name}~ and ~{name2}~ Trust", [(0, 5, "ORG"), (1, 2, "PERSON"), (3, 4, "PERSON")]
        ),
        Region(
            "{name}~ {surname} Road, ~{town}", [(0, 3, "PLACE"), (0, 1, "PERSON"), (2, 3, "CITY")]
        ),
    ],
    "close calls": [
        Region("{name} {surname}", [(0, 1, "PERSON"), (0, 1, "PERSON")]),
        Region("12~3~456", [(1, 3, "PHONE"), (0, 2, "ACCOUNT")]),
        Region("1234~5678~9~01", [(0, 2, "PHONE"), (1, 3, "ACCOUNT"), (1, 4, "ACCOUNT")]),
        Region("{name} {surname}", [(0, 1, "ACCOUNT"), (0, 1, "PERSON"), (0, 1, "ORG")]),
        Region("12~34~56~78", [(0, 2, "PHONE"), (1, 3, "ORG"), (2, 4, "ACCOUNT")]),
        single(" {name}, ", "PERSON"),
        single("X", "PERSON"),
    ],
    "length in code points": [
        Region("𠮷𠮷~田~ Ltd", [(1, 3, "ORG"), (0, 2, "PERSON")]),
        Region("Re\u0301ne\u0301~e~ Mode", [(0, 2, "PERSON"), (1, 3, "ORG")]),
    ],
}
