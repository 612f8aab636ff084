"""Removes functions, types, variables and members that nothing mentions."""

from collections.abc import Iterator

from vkrunner.triage.reduce.clike.source import Edit, Source, delete, delete_declarator
from vkrunner.triage.reduce.clike.syntax.tree import Kind, Node


def unused(source: Source) -> Iterator[list[Edit]]:
    for node in source.unit.walk(backwards=True):
        if node.kind == Kind.FUNCTION and _is_uncalled(source, node):
            yield [delete(node)]
        elif node.kind == Kind.DECLARATION and not (
            node.parent.kind == Kind.MEMBERS and source.keeps_members
        ):
            yield from _unused_parts(source, node)


def _is_uncalled(source: Source, function: Node) -> bool:
    name, qualifiers = source.key(function), source.tokens.words[function.start : function.key]
    is_default_entry = name == "main" or "kernel" in qualifiers or "__kernel" in qualifiers
    is_entry = name in source.entries or (is_default_entry and None in source.entries)
    return not is_entry and not source.names(name)


def _unused_parts(source: Source, declaration: Node) -> Iterator[list[Edit]]:
    declarators = [child for child in declaration.children if child.kind == Kind.DECLARATOR]
    if any(source.key(each) == "in" for each in declarators):  # the workgroup size
        return
    idle = [each for each in declarators if not source.is_used(each)]
    if len(idle) == len(declarators) and not _defines_what_is_used(source, declaration):
        yield [delete(declaration)]
    elif len(declarators) > 1:
        yield from ([delete_declarator(each)] for each in idle)


def _defines_what_is_used(source: Source, declaration: Node) -> bool:
    """A struct is used through its name, and a block without an instance name through its members."""
    members = declaration.children[0] if declaration.children else None
    if members is None or members.kind != Kind.MEMBERS:
        return False
    if source.key(members) != "struct" and source.mentions(source.key(members), declaration.stop):
        return True
    is_open_block = len(declaration.children) == 1 and source.tokens[declaration.start] != "struct"
    return is_open_block and any(map(source.is_used, members.all(Kind.DECLARATOR)))
