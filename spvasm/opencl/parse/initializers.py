"""Initializers, with designators and with inner braces left out."""

from spvasm.opencl import conversions, operators, tree
from spvasm.opencl.parse.expressions import ExpressionParser
from spvasm.opencl.types import CHAR, UCHAR, Array, Number, Record, Type
from spvasm.records import record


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
        field = self.type.fields[self.index]
        return field.declared.type, self.offset + field.offset

    def step(self) -> None:
        self.index = (
            len(self.type.fields) if isinstance(self.type, Record) and self.type.union else self.index + 1
        )


class InitializerParser(ExpressionParser):
    def initializer(self, type: Type) -> tuple[Type, list[tree.Part]]:
        parts: list[tree.Part] = []
        if self.token == "{" or self._is_string(type):
            length = self._fill(type, 0, parts)
            if isinstance(type, Array) and type.length is None:
                type = Array(type.element, length)
        else:
            parts.append((0, conversions.implicit(self.value(), type)))
        return type, parts

    def _is_string(self, type: Type) -> bool:
        return self.token.startswith('"') and isinstance(type, Array) and type.element in (CHAR, UCHAR)

    def _fill(self, type: Type, offset: int, parts: list[tree.Part]) -> int:
        """Read a string or a list in braces. Gives the length that an array needs to hold it."""
        at = self.index
        if isinstance(type, Array) and self._is_string(type):
            codes = self.string()
            if type.length is not None and len(codes) - 1 > type.length:
                raise self.error(f"the string does not fit {type}", at)
            parts += enumerate(codes[: type.length], offset)
            return len(codes)
        self.expect("{")
        self.descend()
        length = 0
        if self._is_string(type):
            length = self._fill(type, offset, parts)
        elif isinstance(type, (Array, Record)):
            length = self._aggregate(_Level(type, offset), parts)
        else:
            values = [self.value()] if self.token != "}" else []
            while self.accept(",") and self.token != "}":
                values.append(self.value())
            self.blame = at
            if isinstance(type, Number) and type.count > 1:
                values = [operators.vector_literal(type, values, pad=True)]
            if len(values) > 1:
                raise self.error(f"too many values for {type}", at)
            parts.append(
                (offset, conversions.implicit(values[0] if values else tree.Constant(CHAR, 0), type))
            )
        self.expect("}")
        self.depth -= 1
        return length

    def _aggregate(self, outer: _Level, parts: list[tree.Part]) -> int:
        """`levels` leads from the aggregate in braces down to the part that the next value is for."""
        levels, length = [outer], 0
        while self.token != "}":
            if self.token in (".", "["):
                del levels[1:]
                self._designate(levels)
            while levels[-1].full():
                if len(levels) == 1:
                    raise self.error(f"too many values for {outer.type}")
                levels.pop()
                levels[-1].step()
            length = max(length, outer.index + 1)
            self._next_part(levels, parts)
            levels[-1].step()
            if not self.accept(","):
                break
        return length

    def _next_part(self, levels: list[_Level], parts: list[tree.Part]) -> None:
        """Read one value. Where inner braces are left out, go down to the first part that can take it."""
        value = None
        while True:
            type, offset = levels[-1].part()
            if value is None and (self.token == "{" or self._is_string(type)):
                self._fill(type, offset, parts)
                return
            is_aggregate = isinstance(type, (Array, Record))
            if value is None and not (is_aggregate and self.token.startswith('"')):
                value = self.value()
            if value is not None and (value.type is type or not is_aggregate):
                parts.append((offset, conversions.implicit(value, type)))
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
