"""ACCELERATION_STRUCTURE."""

from collections.abc import Iterator, Mapping

import numpy as np

from vkrunner.casefiles.amber.script import Script, new_name
from vkrunner.casefiles.common.line import Line
from vkrunner.casefiles.common.numbers import parse_array, parse_number
from vkrunner.data.scalars import SCALARS
from vkrunner.data.values import Array
from vkrunner.model.rays import (
    COORDINATES,
    GEOMETRY_FLAGS,
    IDENTITY,
    INSTANCE_FLAGS,
    MAX_24_BITS,
    Geometry,
    Instance,
    Primitive,
    Scene,
)

_PRIMITIVES: dict[str, Primitive] = {"TRIANGLES": "triangles", "AABBS": "boxes"}
# These two change only what opacity micromaps do, and a script cannot make one.
_MICROMAP_FLAGS = {"force_opacity_micromap_2_state": 0x10, "disable_opacity_micromaps": 0x20}
_HIGHEST = {"INDEX": MAX_24_BITS, "OFFSET": MAX_24_BITS, "MASK": 0xFF}


class _Words:
    """The words of a block, which Amber reads without regard to lines."""

    def __init__(self, script: Script, opening: Line) -> None:
        self._lines, self._opening = iter(script.source), opening
        self.line = opening

    def up_to_end(self) -> Iterator[Line]:
        """The line with the next word, again and again until that word is END. The caller reads it."""
        while True:
            while not self.line.peek():
                line = next(self._lines, None)
                if line is None:
                    self._opening.fail(f"{self._opening.words[0]} has no END")
                self.line = line
            if self.line.accept("END"):
                return
            yield self.line

    def flags(self, known: Mapping[str, int]) -> int:
        """Names or numbers: the rest of this line, or if it has none, the lines up to END."""
        names, result = {name.upper(): bit for name, bit in known.items()}, 0
        first_line = self.line if self.line.peek() else None
        for line in self.up_to_end():
            is_number = parse_number(line.peek(), line.notation) is not None
            result |= line.integer("flags") if is_number else line.lookup("flag", names)
            if line is first_line and not line.peek():
                break
        return result

    def numbers(self) -> Array:
        """Those that come next on this line."""
        line, words = self.line, [self.line.word("a number")]
        while line.peek() not in ("", "END", "FLAGS"):
            words.append(line.word("a number"))
        return parse_array(words, SCALARS["f32"], line.where, line.notation)


def read_flags(script: Script, line: Line, known: Mapping[str, int]) -> int:
    words = _Words(script, line)
    flags = words.flags(known)
    words.line.finish()
    return flags


def declare_structure(script: Script, line: Line) -> None:
    is_top = line.choice("level", ("TOP_LEVEL", "BOTTOM_LEVEL")) == "TOP_LEVEL"
    name = new_name(line, "acceleration structure", script.scenes if is_top else script.bottom_levels)
    line.finish()
    words = _Words(script, line)
    if is_top:
        script.scenes[name] = Scene(name, tuple(_instance(script, words) for _ in words.up_to_end()))
    else:
        script.bottom_levels[name] = tuple(_geometry(words) for _ in words.up_to_end())
        if len({geometry.primitive for geometry in script.bottom_levels[name]}) > 1:
            line.fail(f"{name} cannot hold both TRIANGLES and AABBS")
    words.line.finish()


def _geometry(words: _Words) -> Geometry:
    opening = words.line
    opening.expect("GEOMETRY")
    primitive = opening.lookup("kind of geometry", _PRIMITIVES)
    flags, rows = 0, [np.empty(0, np.float32)]
    for line in words.up_to_end():
        if line.accept("FLAGS"):
            flags |= words.flags(GEOMETRY_FLAGS)
        else:
            rows.append(words.numbers())
    coordinates, width = np.concatenate(rows), COORDINATES[primitive]
    if not len(coordinates) or len(coordinates) % width:
        opening.fail(f"{len(coordinates)} coordinates are not one or more {primitive} of {width} each")
    if flags & ~sum(GEOMETRY_FLAGS.values()):
        opening.fail(f"{flags:#x} is not a set of geometry flags")
    return Geometry(primitive, coordinates, flags)


def _instance(script: Script, words: _Words) -> Instance:
    opening = words.line
    if opening.choice("command", ("BOTTOM_LEVEL_INSTANCE", "BLAS_INSTANCE")) == "BLAS_INSTANCE":
        opening.expect("USE")
        return Instance(opening.where, opening.lookup("bottom-level structure", script.bottom_levels))
    geometries = opening.lookup("bottom-level structure", script.bottom_levels)
    numbers = {"INDEX": 0, "OFFSET": 0, "MASK": 0xFF}
    transform: tuple[float, ...] = IDENTITY
    flags = 0
    for line in words.up_to_end():
        key = line.choice("setting of an instance", (*_HIGHEST, "FLAGS", "TRANSFORM"))
        if key == "FLAGS":
            flags = words.flags(INSTANCE_FLAGS | _MICROMAP_FLAGS) & ~sum(_MICROMAP_FLAGS.values())
            if flags & ~sum(INSTANCE_FLAGS.values()):
                line.fail(f"{flags:#x} is not a set of instance flags")
        elif key == "TRANSFORM":
            transform = tuple(each.real("a number") for each in words.up_to_end())
            if len(transform) != len(IDENTITY):
                line.fail(f"a TRANSFORM has {len(IDENTITY)} numbers, not {len(transform)}")
        else:
            numbers[key] = line.integer(key, 0, _HIGHEST[key])
    index, offset, mask = numbers.values()
    return Instance(opening.where, geometries, transform, index, offset, mask, flags)
