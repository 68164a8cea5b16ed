"""Email addresses, telephone numbers and IP addresses are masked, and nothing else is."""

from family import prose

from curator_tui.toolkit import Fault

PHASE = "cleaning"
NAMES = ["redact_contacts mask_pii scrub_personal_data", "redact mask scrub"]
SETTINGS = {
    "EMAIL_MASK": ["[EMAIL]", "[email removed]", "EMAIL_ADDRESS"],
    "PHONE_MASK": ["[PHONE]", "[phone removed]", "PHONE_NUMBER"],
    "IP_MASK": ["[IP]", "[ip removed]", "IP_ADDRESS"],
}
CONTRACT = """Contact details in `text` are masked, every time that they occur. An email address (letters, digits and `._+-`, then `@` and a domain of two or more labels) becomes `$EMAIL_MASK`. A telephone number (3, 3 and 4 digits, with a hyphen or a dot in each gap, with no further digit on either side) becomes `$PHONE_MASK`. Four numbers joined by dots become `$IP_MASK` if each is from 0 to 255. The punctuation around them stays."""
CODE = [
    r"""
EMAIL = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
PHONE = re.compile(r"(?<!\d)\d{3}[-.]\d{3}[-.]\d{4}(?!\d)")
DOTTED_QUAD = re.compile(r"\b\d+(?:\.\d+){3}\b")

def mask_ip(match):
    octets = [int(part) for part in match.group().split(".")]
    return IP_MASK if max(octets) <= 255 else match.group()

def redact(text):
    text = EMAIL.sub(EMAIL_MASK, text)
    text = PHONE.sub(PHONE_MASK, text)
    return DOTTED_QUAD.sub(mask_ip, text)

def redact_contacts(rows):
    return [{**row, "text": redact(row["text"])} for row in rows]
""",
    r'''
OCTET = r"(?:25[0-5]|2[0-4]\d|1?\d?\d)"
PII_RULES = [
    (r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+", EMAIL_MASK),
    (r"(?<!\d)\d{3}[-.]\d{3}[-.]\d{4}(?!\d)", PHONE_MASK),
    (r"\b" + r"\.".join([OCTET] * 4) + r"\b", IP_MASK),
]

def redact_contacts(rows):
    """Mask what could be used to reach a person."""
    for row in rows:
        for pattern, placeholder in PII_RULES:
            row["text"] = re.sub(pattern, placeholder, row["text"])
    return rows
''',
]
ODDITIES = {"max(octets) <= 255": "all(n < 256 for n in octets)", r"\d{4}": r"\d\d\d\d"}
FAULTS = [
    Fault(
        "plus in an address",
        "Pieces of some email addresses are left standing before the mask.",
        "The part before `@` may hold a plus sign.",
        {r"[\w.+-]+@": r"[\w.-]+@"},
    ),
    Fault(
        "full stop swallowed",
        "Sentences that end with an email address lose their full stop.",
        "A domain ends with a label, so a dot after it is not part of the address.",
        {r"@[\w-]+(?:\.[\w-]+)+": r"@[\w-]+\.[\w.-]+"},
    ),
    Fault(
        "flag passed as the count",
        "Pages that list many contacts still show the last few.",
        "The extra argument of `sub` is a count, not a flag: `re.I` is 2, so only two matches are replaced.",
        {
            "EMAIL.sub(EMAIL_MASK, text)": "EMAIL.sub(EMAIL_MASK, text, re.I)",
            're.sub(pattern, placeholder, row["text"])': 're.compile(pattern).sub(placeholder, row["text"], re.I)',
        },
    ),
    Fault(
        "digits of a longer number",
        "Order and parcel numbers are partly masked as telephone numbers.",
        "A telephone number has no further digit before or after it.",
        {r"(?<!\d)": "", r"(?!\d)": ""},
    ),
    Fault(
        "any four numbers",
        "Software version numbers are masked as if they were IP addresses.",
        "Each of the four numbers of an IP address is at most 255.",
        {"max(octets) <= 255": "max(octets) <= 999", r"(?:25[0-5]|2[0-4]\d|1?\d?\d)": r"\d{1,3}"},
        held_out=True,
    ),
]
NEAR_MISSES = {"hyphens only": {r"\d{3}[-.]\d{3}[-.]": r"\d{3}-\d{3}-"}}


def rows(draft):
    for extra in (
        "Write to {name}+{herb}@mail.{site} or ring 202-555-0{100-199} before {day}.",
        "Questions go to {name}.{surname}@{site}.",
        "Stalls: {name}@{site}, {name2}@{site}, {name3}@{site} and office@{site} (or 415.555.0{100-199}).",
        "Quote parcel {10000-99999}-{100-999}-{1000-9999} or order {100-999}-{100-999}-{100000-999999} at the desk.",
        "The kiosk at 192.0.2.{1-255} now runs version 10.2.{300-999}.{1-9} of the booking system.",
    ):
        yield draft.row(text=f"{prose(draft)}\n{draft.fill(extra)}")
