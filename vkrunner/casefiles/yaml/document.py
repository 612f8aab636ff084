"""Text to nodes, from the events of libyaml's parser. Nothing here recurses, however deep the input."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml
from yaml.reader import ReaderError

from vkrunner.casefiles.yaml.nodes import MAX_DEPTH, Node, Packed, Scalar, Sequence, Source, Table
from vkrunner.errors import CaseError, Location

MAX_GROWTH = 1_000_000  # values that aliases, or references, may add
_MAX_CACHED = 1 << 20  # characters

Parser: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_PLAIN_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "seq", "map")}

# YAML allows tabs on a blank line and before a comment; libyaml does not.
_TABBED_BLANK = r"(?m)^ *+\t[ \t]*+$|^\t[ \t]*+(?=#)"
_TOO_DEEP = f"a case may nest at most {MAX_DEPTH} deep"

# A long list of numbers is slow to parse item by item. So its commas are replaced by a private character,
# the parser sees one scalar, and `_close` splits that into a `Packed` node.
_LONG_LIST = re.compile(r"\[(?<=\s\[)[-+.\w, \n]{200,}+\]", re.ASCII)
_COMMA = "\ue02c"
_WAS_DISGUISED = -1  # in place of such a scalar's column


def without_tabbed_blanks(text: str) -> str:
    return re.sub(_TABBED_BLANK, "", text) if "\t" in text else text


def parse(text: str, path: Path) -> Node:
    text = without_tabbed_blanks(text)
    source = Source(path, text)
    disguised = text if _COMMA in text else _LONG_LIST.sub(lambda found: found[0].replace(",", _COMMA), text)
    try:
        return _build(Parser(disguised), source, disguised is not text)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, source) from None
    except ReaderError as error:
        line = text.encode()[: error.position].count(b"\n") + 1
        raise CaseError(f"this is not YAML: {error.reason}", Location(source.name, line)) from None


_parse_cached = lru_cache(32)(parse)


def read_document(text: str, path: Path) -> Node:
    """A case file or a fragment. The cases of a family are loaded one after another, and share one parse."""
    is_shared = len(text) < _MAX_CACHED and any(word in text for word in ("${", "params", "include"))
    document = (_parse_cached if is_shared else parse)(text, path)
    document.fields("case")  # refuses an unknown key
    return document


def _syntax_error(error: yaml.MarkedYAMLError, source: Source) -> CaseError:
    mark = error.problem_mark
    line, column = (min(mark.line + 1, len(source.lines)), mark.column + 1) if mark else (1, 0)
    message, written = f"this is not YAML: {error.problem}", source.lines[line - 1]
    if error.context and error.context_mark:
        message += f" {error.context} from line {error.context_mark.line + 1}"
    if "nesting depth" in message:
        message = _TOO_DEEP
    elif "\t" in written[: len(written) - len(written.lstrip())]:
        message += "; YAML is indented with spaces, not tabs"
    elif "flow" in (error.context or "") and written[column - 1 : column] in ("[", "{", "%"):
        message += "; inside {...} and [...], quote text that has brackets, braces or commas"
    return CaseError(message, Location(source.name, line, column))


def _close(start: Any, children: list[Node], source: Source, disguised: bool) -> Node:
    line, column = start.start_mark.line + 1, start.start_mark.column + 1
    if type(start) is yaml.MappingStartEvent:
        return Table(source, line, column, children)
    if disguised and len(children) == 1 and start.flow_style:
        only, opening = children[0], start.end_mark
        if isinstance(only, Scalar) and only.column == _WAS_DISGUISED:
            return Packed(source, opening.line + 1, opening.column, only.value.removesuffix(",").split(","))
    return Sequence(source, line, column, children)


def _scalar(event: Any, source: Source, disguised: bool) -> Scalar:
    value, mark = event.value, event.start_mark
    column = mark.column + 1
    if disguised and _COMMA in value:
        value, column = value.replace(_COMMA, ","), column if event.style else _WAS_DISGUISED
    return Scalar(source, mark.line + 1, column, value, event.style == "|")


def _build(parser: Any, source: Source, disguised: bool) -> Node:
    def error(message: str) -> CaseError:
        return CaseError(message, Location(source.name, event.start_mark.line + 1))

    children: list[Node] = []
    enclosing: list[tuple[Any, list[Node]]] = []
    anchors: dict[str, Node] = {}
    growth = 0
    for event in iter(parser.get_event, None):
        kind = type(event)
        if kind is yaml.ScalarEvent:
            node: Node = _scalar(event, source, disguised)
        elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
            if len(enclosing) == MAX_DEPTH:
                raise error(_TOO_DEEP)
            enclosing.append((event, children))
            children = []
            continue
        elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
            event, outer = enclosing.pop()
            node, children = _close(event, children, source, disguised), outer
        elif kind is yaml.AliasEvent:
            if event.anchor not in anchors:
                raise error(f"the alias *{event.anchor} has no anchor before it")
            children.append(anchors[event.anchor])
            growth += children[-1].weight
            if growth > MAX_GROWTH + len(source.text):
                raise error(f"aliases may add at most {MAX_GROWTH} values to a case")
            continue
        else:
            continue
        if event.anchor:
            anchors[event.anchor] = node
        if event.tag and event.tag not in _PLAIN_TAGS:
            raise error(f"a case cannot have the tag {event.tag}")
        children.append(node)
    documents = [node for node in children if not isinstance(node, Scalar) or node.value]
    if len(documents) > 1:
        raise documents[1].error("a file holds one YAML document; use params for several cases")
    if not documents:
        raise CaseError("the file is empty", Location(source.name, 1))
    return documents[0]
