"""Turns a local array, vector or struct into one of its parts."""

import re
from collections.abc import Iterator

from vkrunner.triage.reduce.clike.source import Edit, Source, replace
from vkrunner.triage.reduce.clike.syntax.tree import Kind, Node

_GLSL_VECTOR = re.compile(r"([a-z]?)(\d*)vec[234]")
_GLSL_SCALARS = {"": "float", "f": "float", "d": "double", "i": "int", "u": "uint", "b": "bool"}
_C_VECTOR = re.compile(r"(u?(?:char|short|int|long)|half|float|double|bool)\d+")


def aggregates(source: Source) -> Iterator[list[Edit]]:
    for declarator in source.unit.all(Kind.DECLARATOR):
        if declarator.parent.parent.kind != Kind.BLOCK or len(declarator.parent.children) > 1:
            continue
        name, uses = source.key(declarator), source.uses(declarator)
        parts = [replace(use.parent, name) for use in uses if use.is_first(Kind.INDEX, Kind.MEMBER)]
        for part_type in _part_types(source, declarator):
            for value in _part_values(source, declarator):
                yield [replace(declarator, f"{part_type} {name}{value}"), *parts]


def _part_types(source: Source, declarator: Node) -> list[str]:
    tokens = source.tokens
    declared = tokens[declarator.key - 1]
    if tokens[declarator.key + 1] == "[":
        return [declared]
    if found := _GLSL_VECTOR.fullmatch(declared):
        scalar = _GLSL_SCALARS.get(found[1], "")
        return [f"{scalar}{found[2]}_t" if found[2] else scalar]
    if found := _C_VECTOR.fullmatch(declared):
        return [found[1]]
    structs = [members for members in source.unit.all(Kind.MEMBERS) if source.key(members) == declared]
    return list(dict.fromkeys(tokens[member.start] for struct in structs for member in struct.children))


def _part_values(source: Source, declarator: Node) -> list[str]:
    if not declarator.children:
        return [""]
    value = declarator.children[0]
    while value.kind in (Kind.UNARY, Kind.GROUP):  # OpenCL C's `(int2)(a, b)`
        value = value.children[0]
    items = {Kind.CALL: value.children[1:], Kind.LIST: value.children}.get(value.kind, [value])
    return list(dict.fromkeys(f" = {source.text(item)}" for item in items))[:4]
