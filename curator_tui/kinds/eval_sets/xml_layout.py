"""An XML eval set, as the same plain values that JSON gives."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import dedent
from typing import Any
from xml.sax import ContentHandler, SAXParseException
from xml.sax.xmlreader import AttributesImpl, Locator

from defusedxml import DefusedXmlException
from defusedxml.expatreader import DefusedExpatParser

from curator_tui.errors import InputError
from curator_tui.readers import parse_json, read_text
from curator_tui.readers.json_files import MAX_DEPTH, TOO_DEEP

_MAX_MARKS = 2_000_000

_LISTS = ("expected_actions", "one_of", "search_results", "tools", "entries", "formatters")


@dataclass
class _Element:
    tag: str
    attributes: dict[str, str]
    line: int
    text: list[str] = field(default_factory=list)
    children: list["_Element"] = field(default_factory=list)


class _Builder(ContentHandler):
    def __init__(self, path: Path, locator: Locator) -> None:
        super().__init__()
        self._path, self._position = path, locator
        self.open = [_Element("", {}, 0)]

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        line = self._position.getLineNumber() or 1
        if len(self.open) > MAX_DEPTH:
            raise InputError(TOO_DEEP, self._path, line)
        own = {key: value for key, value in attrs.items() if not key.startswith(("xml", "xsi:"))}
        element = _Element(name, own, line)
        self.open[-1].children.append(element)
        self.open.append(element)

    def endElement(self, name: str) -> None:
        self.open.pop()

    def characters(self, content: str) -> None:
        self.open[-1].text.append(content)


def read_xml_records(path: Path, field_paths: Mapping[str, str]) -> list[tuple[int, Any]]:
    """Each child of the root with its line. The root's attributes are defaults for all of them.

    Where the entries lie deeper, the root is the one record. `field_paths` is the field map.
    """
    parser = DefusedExpatParser(forbid_entities=True, forbid_external=True)
    builder = _Builder(path, parser)
    parser.setContentHandler(builder)
    text = read_text(path)
    if text.count("<") + text.count("=") > _MAX_MARKS:
        raise InputError(f"is over the limit of {_MAX_MARKS:,} tags and attributes", path)
    try:
        parser.feed(text.lstrip() or " ")
        parser.close()
    except DefusedXmlException:
        cause = "XML entities and external references are refused"
        raise InputError(cause, path, parser.getLineNumber()) from None
    except SAXParseException as error:
        cause = f"not valid XML: {error.getMessage()}"
        raise InputError(cause, path, error.getLineNumber()) from None
    root = builder.open[0].children[0]
    mapped = (where.rpartition(".")[2] for name, where in field_paths.items() if name in _LISTS)
    lists = {*_LISTS, *mapped}
    if "entries" in field_paths or any(child.tag == "entries" for child in root.children):
        return [(root.line, _value(root, path, lists))]
    records = [(child.line, _value(child, path, lists)) for child in root.children]
    return [(n, root.attributes | item if isinstance(item, dict) else item) for n, item in records]


def _value(element: _Element, path: Path, lists: Collection[str]) -> Any:
    """An element named in `lists` is a list even with one child or none."""
    text = "".join(element.text)
    if element.attributes.keys() == {"json"}:
        return parse_json(element.attributes["json"], path, element.line)
    if not element.children and not element.attributes:
        if element.tag in lists and not text.strip():
            return []
        # Text that starts on a line of its own is indented for the file's sake.
        return dedent(text).strip() if text.startswith("\n") else text
    if text.strip():
        cause = f"<{element.tag}> mixes text with fields; write a literal < as &lt;"
        raise InputError(cause, path, element.line)
    tags = {child.tag for child in element.children}
    if element.tag in lists or (len(tags) == 1 and len(element.children) > 1):
        return [_value(child, path, lists) for child in element.children]
    fields: dict[str, Any] = dict(element.attributes)
    for child in element.children:
        if child.tag in fields:
            raise InputError(f"<{element.tag}> has {child.tag} twice", path, child.line)
        fields[child.tag] = _value(child, path, lists)
    return fields
