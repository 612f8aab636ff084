"""Initializers, with designators and with inner braces left out."""

from dataclasses import field

from spvasm.opencl import conversions, operators, tree
from spvasm.opencl.parse.expressions import ExpressionParser
from spvasm.opencl.types import CHAR, UCHAR, Array, Record, Type, is_vector
from spvasm.records import record

_ZERO = tree.Constant(CHAR, 0)


@record
class _Level:
    """An aggregate that is being filled, and which of its parts comes next."""

    type: Array | Record
    offset: int
    index: int = 0

    def full(self) -> bool:
        return self.index == (self.type.length if isinstance(self.type, Array) else len(self.type.fields))

    def part(self) -> tuple[Type, int]:
        if isinstance(self.type, Array):
            return self.type.element, self.offset + self.index * self.type.element.size
        member = self.type.fields[self.index]
        return member.declared.type, self.offset + member.offset

    def step(self) -> None:
        if isinstance(self.type, Record) and self.type.union:
            self.index = len(self.type.fields)
        else:
            self.index += 1


@record
class _Contents:
    """What an initializer has given so far. Where parts overlap, the later one counts."""

    parts: list[tree.Part] = field(default_factory=list)
    # The inner arrays and structs that some of those parts lie in, each with its offset.
    begun: set[tuple[Type, int]] = field(default_factory=set)


class InitializerParser(ExpressionParser):
    def initializer(self, type: Type) -> tuple[Type, list[tree.Part]]:
        if self.token != "{" and not self._is_string(type):
            return type, [(0, conversions.implicit(self.value(), type))]
        contents = _Contents()
        length = self._fill(type, 0, contents)
        if isinstance(type, Array) and type.length is None:
            type = Array(type.element, length)
        return type, contents.parts

    def _is_string(self, type: Type) -> bool:
        return self.token.startswith('"') and isinstance(type, Array) and type.element in (CHAR, UCHAR)

    def _fill(self, type: Type, offset: int, contents: _Contents) -> int:
        """Read a string or a list in braces. Gives the length that an array needs to hold it."""
        at = self.index
        if isinstance(type, Array) and self._is_string(type):
            codes = self.string()
            if type.length is not None and len(codes) - 1 > type.length:
                raise self.error(f"the string does not fit {type}", at)
            contents.parts += enumerate(codes[: type.length], offset)
            return len(codes)
        self.expect("{")
        self.descend()
        length = 0
        if self._is_string(type):
            length = self._fill(type, offset, contents)
        elif isinstance(type, (Array, Record)):
            length = self._aggregate(_Level(type, offset), contents)
        else:
            values = [self.value()] if self.token != "}" else []
            while self.accept(",") and self.token != "}":
                values.append(self.value())
            self.blame = at
            if is_vector(type):
                values = [operators.vector_literal(type, values, pad=True)]
            if len(values) > 1:
                raise self.error(f"too many values for {type}", at)
            contents.parts.append((offset, conversions.implicit(values[0] if values else _ZERO, type)))
        self.expect("}")
        self.depth -= 1
        return length

    def _aggregate(self, outer: _Level, contents: _Contents) -> int:
        """`levels` leads from the aggregate in braces down to the part that the next value is for."""
        levels, length = [outer], 0
        while self.token != "}":
            if self.token in (".", "["):
                del levels[1:]
                self._designate(levels)
                contents.begun.update((level.type, level.offset) for level in levels)
            while levels[-1].full():
                if len(levels) == 1:
                    raise self.error(f"too many values for {outer.type}")
                levels.pop()
                levels[-1].step()
            length = max(length, outer.index + 1)
            self._next_part(levels, contents)
            levels[-1].step()
            if not self.accept(","):
                break
        return length

    def _next_part(self, levels: list[_Level], contents: _Contents) -> None:
        """Read one value. Where inner braces are left out, go down to the first part that can take it."""
        value = None
        while True:
            type, offset = levels[-1].part()
            is_aggregate = isinstance(type, (Array, Record))
            was_begun = is_aggregate and (type, offset) in contents.begun
            if is_aggregate:
                contents.begun.add((type, offset))
            if value is None and (self.token == "{" or self._is_string(type)):
                if was_begun:  # this replaces all of it, so what it leaves out is zero again
                    self.count_characters(type.size)
                    contents.parts += [(offset + byte, _ZERO) for byte in range(type.size)]
                self._fill(type, offset, contents)
                return
            if value is None and not (is_aggregate and self.token.startswith('"')):
                value = self.value()
            if value is not None and (value.type is type or not is_aggregate):
                contents.parts.append((offset, conversions.implicit(value, type)))
                return
            self._enter(levels)

    def _enter(self, levels: list[_Level]) -> None:
        type, offset = levels[-1].part()
        if not isinstance(type, (Array, Record)):
            raise self.error(f"{type} has no parts to initialize")
        levels.append(_Level(type, offset))

    def _designate(self, levels: list[_Level]) -> None:
        """Read designators such as `.a[2] =`, and move `levels` to the part that they name."""
        while True:
            at, type = self.index, levels[-1].type
            if isinstance(type, Record) and self.accept(".") and self.token in type.members:
                *outer, last = type.members[self.advance()].path
                for index in outer:  # the unnamed structs and unions around the member
                    levels[-1].index = index
                    self._enter(levels)
                levels[-1].index = last
            elif isinstance(type, Array) and self.accept("["):
                levels[-1].index = self.integer_constant()
                self.expect("]")
                if not 0 <= levels[-1].index < (type.length or 1 << 31):
                    raise self.error(f"{type} has no such element", at)
            else:
                raise self.error(f"{type} has no such part", at)
            if self.accept("="):
                return
            self._enter(levels)
