"""Finds the steps of a YAML file by their lines, so that they can be replaced and all else left alone."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from vkrunner.casefiles.yaml.document import Parser, parse, without_tabbed_blanks
from vkrunner.errors import CaseError, Location

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


class StepText(NamedTuple):
    """One item of the list `steps`."""

    lines: range  # counted from 0
    indent: str  # before its dash
    words: tuple[str, ...]  # its first few keys and values, such as `expect`, `of`, `out`
    comments: tuple[str, ...]  # those within its lines
    has_anchor: bool


def find_steps(text: str, path: Path) -> list[StepText]:
    """`text` has `\\n` for every newline."""
    parse(text, path).fields("case")  # It words the errors of a file that is no case.
    text = without_tabbed_blanks(text)
    lines = text.split("\n")
    return [_step_text(events, text, lines) for events in _items(text, str(path))]


def _items(text: str, file: str) -> Iterator[list[Any]]:
    """The parser's events for each step."""
    events = iter(Parser(text).get_event, None)
    next(event for event in events if isinstance(event, yaml.MappingStartEvent))
    while key := _node(events):
        if getattr(key[0], "value", None) != "steps":
            _node(events)
            continue
        start = next(events)
        if not isinstance(start, yaml.SequenceStartEvent) or start.flow_style:
            message = "--bless needs the steps as a list with a dash before each"
            raise CaseError(message, Location(file, start.start_mark.line + 1))
        yield from iter(lambda: _node(events), [])
        return
    raise CaseError(
        "--bless needs the steps in the case's own file; `vkrunner show` puts them there", Location(file)
    )


def _node(events: Iterator[Any]) -> list[Any]:
    """The events of the next node, or none at the end of the enclosing list or mapping."""
    taken, depth = [], 0
    for event in events:
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth < 0:
            return []
        taken.append(event)
        if depth == 0:
            break
    return taken


def _step_text(events: list[Any], text: str, lines: list[str]) -> StepText:
    start = events[0].start_mark
    dash_line = start.line
    while not lines[dash_line].lstrip().startswith("-"):  # the dash may have a line to itself
        dash_line -= 1
    # The event that ends an indented list or mapping covers no text, and lies where the next thing starts.
    ends = [event.end_mark.index for event in events if event.end_mark.index > event.start_mark.index]
    body = text[start.index : max(ends, default=start.index)].rstrip()
    last_line = start.line + body.count("\n")
    scalars: list[Any] = [event for event in events if isinstance(event, yaml.ScalarEvent)]

    # A `#` starts a comment wherever it stands outside a scalar.
    outside = lines[dash_line : start.line]
    position = start.index - start.column
    for scalar in scalars:
        outside.append(text[position : scalar.start_mark.index])
        position = scalar.end_mark.index
    line_end = text.find("\n", start.index + len(body))
    outside.append(text[position : line_end if line_end >= 0 else None])

    return StepText(
        lines=range(dash_line, last_line + 1),
        indent=lines[dash_line].partition("-")[0],
        words=tuple(scalar.value for scalar in scalars[:3]),
        comments=tuple(comment.rstrip() for comment in re.findall("#.*", "\n".join(outside))),
        has_anchor=any(
            getattr(event, "anchor", None) for event in events if not isinstance(event, yaml.AliasEvent)
        ),
    )


def with_lines_replaced(text: str, replacements: Mapping[range, str]) -> str:
    """An empty range inserts before its start. New lines end as the text's own do."""
    lines = _LINE.findall(text)
    newline = "\r\n" if "\r\n" in text else "\n"
    for span in sorted(replacements, key=lambda span: (span.start, span.stop), reverse=True):
        new = replacements[span].replace("\n", newline)
        if span.start == len(lines) and not text.endswith(("\n", "\r")) and lines[-1][-1] not in "\r\n":
            new = newline + new
        lines[span.start : span.stop] = [new]
    return "".join(lines)
