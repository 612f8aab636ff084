"""A `Reflection` as `spvasm reflect` prints it."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping

from spvasm.interface import Attribute, Descriptor, EntryPoint, Member, Reflection, Scalar, Struct


def as_json(reflection: Reflection, file: str) -> str:
    return json.dumps(_plain({"file": file, **reflection._asdict()})) + "\n"


def _plain(value: object) -> object:
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, frozenset):
        value = tuple(sorted(value))
    if isinstance(value, tuple):
        return [_plain(each) for each in value]
    if isinstance(value, float) and not math.isfinite(value):  # JSON has no such numbers
        return str(value)
    return value


def as_text(reflection: Reflection) -> str:
    lines = ["SPIR-V {}.{}".format(*reflection.version)]
    lines += _listed("capabilities", sorted(reflection.capabilities))
    lines += _listed("extensions", sorted(reflection.extensions))
    for constant in reflection.constants:
        declaration = _words(_vector(constant.scalar), constant.name)
        lines.append(f"constant {constant.spec_id}: {declaration} = {str(constant.default).lower()}")
    for descriptor in sorted(reflection.descriptors, key=lambda each: each.slot):
        lines.append(_descriptor(descriptor))
        if descriptor.block:
            lines += _indented(_block(descriptor.block))
    for entry in reflection.entry_points:
        lines += [f"entry point {entry.name}: {entry.model}", *_indented(_entry_point(entry))]
    return "".join(f"{line}\n" for line in lines)


def _words(*words: str) -> str:
    return " ".join(filter(None, words))


def _listed(title: str, items: list[str]) -> list[str]:
    return [f"{title}: {', '.join(items)}"] if items else []


def _indented(lines: Iterable[str], width: int = 2) -> list[str]:
    return [" " * width + line for line in lines]


def _vector(scalar: Scalar, components: int = 1) -> str:
    name = "bool" if scalar.kind == "bool" else f"{scalar.kind}{scalar.bits}"
    return name if components == 1 else f"{name}x{components}"


def _descriptor(descriptor: Descriptor) -> str:
    array = "" if descriptor.length == 1 else f"[{descriptor.length or ''}]"
    parts = [_words(descriptor.kind, descriptor.name) + array]
    if image := descriptor.image:
        traits = ("array" * image.arrayed, "multisampled" * image.multisampled, "depth" * image.depth)
        parts += [_words(image.dim, *traits), _vector(image.sampled_type), f"format {image.format}"]
    if descriptor.writable:
        parts.append("writable")
    return f"set {descriptor.set} binding {descriptor.binding}: {', '.join(parts)}"


def _block(block: Struct) -> list[str]:
    return [f"{_words('struct', block.name)}, {block.size} bytes", *_members(block)]


def _members(struct: Struct) -> Iterator[str]:
    for member in struct.members:
        lengths = "".join(f"[{dimension.length or ''}]" for dimension in member.dimensions)
        parts = [_words(_member_type(member), member.name) + lengths]
        if member.dimensions:
            parts.append("array stride " + " and ".join(str(each.stride) for each in member.dimensions))
        if member.matrix_stride:
            parts.append(f"{'row' if member.row_major else 'column'} stride {member.matrix_stride}")
        yield f"{member.offset:6}  {', '.join(parts)}"
        if member.struct:
            yield from _indented(_members(member.struct), 4)


def _member_type(member: Member) -> str:
    if member.struct:
        return _words("struct", member.struct.name)
    if member.pointer or not member.scalar:
        return "pointer" if member.pointer else "opaque"
    if member.matrix_stride:
        return f"{_vector(member.scalar)} {member.columns}x{member.rows} matrix"
    return _vector(member.scalar, member.rows)


def _attributes(attributes: Iterable[Attribute]) -> list[str]:
    return [f"{_vector(each.scalar, each.components)} at {each.location}" for each in attributes]


def _entry_point(entry: EntryPoint) -> Iterator[str]:
    if entry.local_size:
        yield "local size: {} {} {}".format(*entry.local_size)
    modes = {name: operands for name, operands in entry.modes.items() if not name.startswith("LocalSize")}
    yield from _listed("modes", [_words(name, *map(str, operands)) for name, operands in modes.items()])
    yield from _listed("descriptors", [f"{each.set}:{each.binding}" for each in entry.descriptors])
    yield from _listed("inputs", _attributes(entry.inputs))
    yield from _listed("outputs", _attributes(entry.outputs))
    yield from _listed("built-ins", sorted(entry.builtins))
    if entry.workgroup_memory:
        yield f"workgroup memory: {entry.workgroup_memory} bytes"
    if entry.push_constants:
        yield "push constants:"
        yield from _indented(_block(entry.push_constants))
