"""Mistakes with strings, encodings and regular expressions."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import ClassVar

import libcst as cst

from curator_tui.curation.mistakes.mistake import Mistake, Site, build, called, source, with_keyword


class LowerForCasefold(Mistake):
    name = "lower for casefold"
    hint = "Lower case is not case folding: `ß` and `SS` must meet."
    rewrites = {"X.casefold()": "X.lower()"}


class CaseKept(Mistake):
    name = "letter case kept"
    hint = "Somewhere, letter case counts although it should not."
    rewrites = {"X.casefold()": "X", "X.lower()": "X", "X.upper()": "X"}


class StripForAffix(Mistake):
    name = "strip for a prefix or suffix"
    hint = "`strip` takes a set of characters, and `replace` works anywhere in the text."
    rewrites = {
        "X.removeprefix(A)": ("X.lstrip(A)", 'X.replace(A, "")'),
        "X.removesuffix(A)": ("X.rstrip(A)", 'X.replace(A, "")'),
    }


class PartlyStripped(Mistake):
    name = "partly stripped"
    hint = "Some outer whitespace is left on."
    rewrites = {
        "X.strip()": ("X", "X.rstrip()", "X.lstrip()", 'X.strip(" \\n")'),
        "X.strip(A)": ("X", "X.rstrip(A)"),
        "X.rstrip(*R)": "X",
        "X.lstrip(*R)": "X",
    }


class OverStripped(Mistake):
    name = "needless strip"
    hint = "Text is trimmed that should stay as it is."
    rewrites = {"X.rstrip(*R)": "X.strip()", "X.lstrip(*R)": "X.strip()"}

    def wrong_forms(self, node: cst.BaseExpression) -> Iterator[cst.BaseExpression]:
        yield from super().wrong_forms(node)
        if isinstance(node, cst.Subscript) and _TEXT_FIELD.search(source(node)):
            yield build("X.strip()", X=node)


_TEXT_FIELD = re.compile(
    r"""\[["'](text|content|prompt|completion|question|answer|title|body|input|output)["']\]$"""
)


class WrongSplit(Mistake):
    name = "split at the wrong places"
    hint = 'Check where text is cut: `split()`, `split(" ")` and `splitlines()` all differ.'
    rewrites = {
        "X.split()": 'X.split(" ")',
        'X.split("\\n")': "X.splitlines()",
        "X.splitlines()": 'X.split("\\n")',
        'X.split("\\n\\n")': 'X.split("\\n")',
        "X.split(A, 1)": ("X.split(A)[:2]", "X.rsplit(A, 1)"),
        "X.rsplit(A, 1)": "X.split(A, 1)",
        "X.partition(A)": "X.rpartition(A)",
        "X.rpartition(A)": "X.partition(A)",
    }


class SpacingLost(Mistake):
    name = "spacing mishandled"
    hint = "Runs of whitespace should become one space, no more and no less."
    rewrites = {'" ".join(X.split())': ("X.strip()", '"".join(X.split())')}


class WordOrderLost(Mistake):
    name = "word order lost"
    hint = "Texts with the same words in another order are taken to be the same."
    rewrites = {'" ".join(X)': ('" ".join(sorted(X))', '" ".join(dict.fromkeys(X))')}


class SubstringTest(Mistake):
    name = "substring test"
    hint = "A test finds its text anywhere, although the place matters."
    rewrites = {
        "X.startswith(A)": "A in X",
        "X.endswith(A)": "A in X",
        "X.endswith(A + B)": "X.endswith(B)",
        "X.startswith(A + B)": "X.startswith(A)",
    }


class FirstOccurrenceOnly(Mistake):
    name = "first occurrence only"
    hint = "A replacement stops after its first match."
    rewrites = {"X.replace(A, B)": ("X.replace(A, B, 1)", "X")}
    keywords = {"sub count": ["1"]}


class WrongNormalForm(Mistake):
    name = "wrong normal form"
    hint = "Check which Unicode normal form is applied, if any."
    rewrites = {
        'X.normalize("NFC", A)': ('X.normalize("NFKC", A)', 'X.normalize("NFD", A)', "A"),
        'X.normalize("NFKC", A)': ('X.normalize("NFC", A)', 'X.normalize("NFKD", A)', "A"),
        'X.normalize("NFKD", A)': ('X.normalize("NFD", A)', "A"),
        'X.normalize("NFD", A)': ('X.normalize("NFKD", A)', "A"),
    }


class WrongEncoding(Mistake):
    name = "wrong encoding"
    hint = "Check how text becomes bytes and back."
    rewrites = {'"utf-8-sig"': '"utf-8"', '"cp1252"': '"latin-1"'}
    keywords = {
        "encode errors": ['"ignore"'],
        "decode errors": ['"ignore"'],
        "open newline": [None],
    }

    def wrong_forms(self, node: cst.BaseExpression) -> Iterator[cst.BaseExpression]:
        yield from super().wrong_forms(node)
        is_opened = isinstance(node, cst.Call) and called(node) in ("open", "read_text")
        if (
            is_opened
            and isinstance(node, cst.Call)
            and not re.search(r'"[wax]b?"|b"', source(node))
        ):
            yield with_keyword(node, "encoding", '"latin-1"')


class BytesForCharacters(Mistake):
    name = "length in the wrong unit"
    hint = "A length is counted in the wrong unit."
    rewrites = {"len(X.split())": 'X.count(" ") + 1', "len(X.encode(*R))": "len(X)"}

    def wrong_forms(self, node: cst.BaseExpression) -> Iterator[cst.BaseExpression]:
        yield from super().wrong_forms(node)
        match node:
            case cst.Call(func=cst.Name(value="len"), args=[cst.Arg(value=value)]):
                if _TEXT_FIELD.search(source(value)) or source(value) == "text":
                    yield build("len(X.encode())", X=value)


class JsonRestyled(Mistake):
    name = "JSON written another way"
    hint = "JSON inside a string must match character for character."
    rewrites = {"json.dumps(X, *R)": "str(X)"}
    keywords = {
        "dumps ensure_ascii": [None],
        "dumps sort_keys": ["True", None],
        "dumps separators": ['(",", ":")', None],
    }

    def changes(self, site: Site) -> Iterator[tuple[cst.CSTNode, cst.CSTNode]]:
        if not source(site.parent).rstrip().endswith('+ "\\n"'):  # A whole line is read parsed.
            yield from super().changes(site)


class Unescaped(Mistake):
    name = "unescaped pattern"
    hint = "Text goes into a regular expression as it is, and some of its characters are special."
    rewrites = {"re.escape(X)": "X", "map(re.escape, X)": "X"}


class PartialMatch(Mistake):
    name = "partial match"
    hint = "`match`, `search` and `fullmatch` anchor a pattern differently."
    rewrites = {
        "X.fullmatch(*R)": ("X.match(*R)", "X.search(*R)"),
        "X.search(*R)": "X.match(*R)",
        "X.match(*R)": "X.search(*R)",
    }


class FlagsLost(Mistake):
    name = "wrong flags"
    hint = "Check the flags of each regular expression."
    rewrites = {
        "re.compile(A, B)": "re.compile(A)",
        "re.search(A, B, C)": "re.search(A, B)",
        "re.findall(A, B, C)": "re.findall(A, B)",
    }
    keywords = {
        f"{name} flags": [None] for name in ("compile", "sub", "search", "findall", "split")
    }


class AsciiOnly(Mistake):
    name = "ASCII-only pattern"
    hint = "A pattern knows only ASCII letters, digits or spaces."
    rewrites = {
        "re.compile(A)": "re.compile(A, re.ASCII)",
        "re.search(A, B)": "re.search(A, B, re.ASCII)",
        "re.findall(A, B)": "re.findall(A, B, re.ASCII)",
        "re.split(A, B)": "re.split(A, B, flags=re.ASCII)",
        "re.sub(A, B, C)": "re.sub(A, B, C, flags=re.ASCII)",
    }

    def wrong_forms(self, node: cst.BaseExpression) -> Iterator[cst.BaseExpression]:
        if re.search(r"\\[wWbsS]", source(node)) or "(r" not in source(node):
            yield from super().wrong_forms(node)


class LoosePattern(Mistake):
    name = "pattern slip"
    hint = "A regular expression matches a little more or less than it should."
    slips: ClassVar = [
        (r"\\b", ""),
        (r"\(\?<?[!=](?:\\.|[^()\\])*\)", ""),
        (r"\\\.", "."),
        (r"\\s", " "),
        (r"\\w", "[a-zA-Z0-9]"),
        (r"(?<=[\])dws])\{\d+(,\d*)?\}", "+"),
        (r"(?<=[*+])\?", ""),
        (r"(?<=[^\\(*+])\?", ""),
        (r"(?<=[\])dws])\+", ""),
        (r"(?<=[\"'])\^|\$(?=[\"'])", ""),
    ]

    def wrong_forms(self, node: cst.BaseExpression) -> Iterator[cst.BaseExpression]:
        if isinstance(node, cst.SimpleString | cst.FormattedString) and "r" in node.prefix:
            text = source(node.with_changes(lpar=(), rpar=()))
            for right, wrong in self.slips:
                for found in re.finditer(right, text):
                    with suppress(cst.ParserSyntaxError):
                        yield cst.parse_expression(
                            text[: found.start()] + wrong + text[found.end() :]
                        )
