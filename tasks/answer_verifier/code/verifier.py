"""Find a solution's boxed answer and compare it with the reference."""

import re
from fractions import Fraction

DECIMAL = re.compile(r"(\d{1,3}(,\d{3})+|\d+)(\.\d+)?")
FRACTION = re.compile(r"\\d?frac(?=\{)")


def read_group(text):
    """Split "{inside}rest" into "inside" and "rest"."""
    depth = 0
    for position, character in enumerate(text):
        depth += (character == "{") - (character == "}")
        if depth == 0:
            return text[1:position], text[position + 1 :]
    raise ValueError("unclosed brace")


def extract_answer(solution, commands):
    boxes = list(re.finditer(rf"\\({'|'.join(commands)})(?=\{{)", solution))
    if not boxes:
        raise ValueError("no box")
    text = solution[boxes[-1].end() :]
    return read_group(text)[0]


def parse_decimal(text):
    if not DECIMAL.fullmatch(text):
        raise ValueError(f"not a number: {text}")
    return Fraction(text.replace(",", ""))


def parse_unsigned(text):
    if command := FRACTION.match(text):
        top, rest = read_group(text[command.end() :])
        bottom, rest = read_group(rest)
        if rest:
            raise ValueError(f"text after a fraction: {rest}")
        return parse_number(top) / parse_number(bottom)
    if "/" in text:
        top, bottom = text.split("/")
        return parse_decimal(top) / parse_decimal(bottom)
    return parse_decimal(text)


def parse_number(text):
    text = text.strip()
    if text.startswith("-"):
        return -parse_unsigned(text[1:])
    return parse_unsigned(text.removeprefix("+"))


def is_correct(solution, answer, commands):
    try:
        return parse_number(extract_answer(solution, commands)) == parse_number(answer)
    except (ValueError, ZeroDivisionError):
        return False
