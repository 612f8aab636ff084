"""Types as C spells them: specifiers, attributes, structs, enums and declarators."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

from spvasm.errors import suggestion
from spvasm.numbers import round_up
from spvasm.opencl import limits, tree
from spvasm.opencl.parse.cursor import Cursor
from spvasm.opencl.parse.packing import Packing
from spvasm.opencl.types import (
    INT,
    INTEGERS,
    LARGEST_ALIGNMENT,
    UINT,
    VOID,
    WIDTHS,
    WRITABLE_IMAGES,
    Array,
    Member,
    Number,
    Pointer,
    Qualified,
    Record,
    Type,
    is_handle,
)
from spvasm.preprocess import Preprocessed

_SPACES = ("global", "local", "constant", "private")
# These can also be spelt with underscores.
_QUALIFIERS = (
    *_SPACES,
    "kernel",
    "read_only",
    "write_only",
    "read_write",
    "const",
    "volatile",
    "restrict",
    "inline",
)
# Each spelling → its plain form.
_MODIFIERS = {form: word for word in _QUALIFIERS for form in (word, f"__{word}", f"__{word}__")}
_MODIFIERS |= {word: word for word in ("typedef", "static", "extern", "register", "auto", "__attribute__")}
_INTEGER_WORDS = frozenset(("signed", "unsigned", "char", "short", "int", "long"))
_TYPE_WORDS = frozenset((*_MODIFIERS, *_INTEGER_WORDS, "struct", "union", "enum", "__typeof__", "typeof"))
_STATEMENT_WORDS = "if else for while do switch case default break continue return goto sizeof true false"
KEYWORDS = _TYPE_WORDS | frozenset(_STATEMENT_WORDS.split())

Marks = dict[str, list[int]]  # the modifiers and attributes of a declaration, with their arguments


class Declarator(NamedTuple):
    name: str
    at: int
    declared: Qualified  # for a function, its result
    parameters: list[tree.Variable] | None
    marks: Marks


def _enum_type(values: list[int], packed: bool) -> Number:
    """As in Clang, an enum is unsigned unless it has a negative value, and a packed one is the smallest."""
    least, greatest = min(values, default=0), max(values, default=0)
    for bits in (8, 16) if packed else ():
        type = INTEGERS[least < 0, bits]
        if type.lowest <= least and greatest <= type.highest:
            return type
    return INT if least < 0 else UINT


class DeclaratorParser(Cursor, ABC):
    def __init__(self, source: Preprocessed) -> None:
        super().__init__(source)
        self._packing = Packing(source)
        self._attributes_of: dict[Type, Marks] = {}  # from the declarations of a struct before its definition

    @abstractmethod
    def integer_constant(self) -> int: ...

    @abstractmethod
    def operand_type(self) -> Qualified:
        """The type that follows `sizeof` and its kin, as a name or an expression."""

    def starts_type(self, word: str) -> bool:
        return word in _TYPE_WORDS or isinstance(self.names.get(word), Qualified)

    def identifier(self) -> str:
        if not self.token.isidentifier() or self.token in KEYWORDS or not self.token.isascii():
            raise self.unexpected("a name")
        if len(self.token) > limits.NAME_LENGTH:
            raise self.error(f"a name may have {limits.NAME_LENGTH} characters at most")
        return self.advance()

    def type_name(self) -> Qualified:
        declarator = self.declarator(*self.specifiers(), named=False)
        if declarator.name or declarator.parameters is not None:
            raise self.error("expected a type alone", declarator.at)
        return declarator.declared

    def specifiers(self) -> tuple[Qualified, Marks]:
        start = self.index
        marks: Marks = {}
        base: Qualified | None = None
        integer: list[str] = []
        while True:
            self._modifiers(marks)
            named = self.names.get(self.token)
            if base is not None:
                break
            if self.token in _INTEGER_WORDS:
                integer.append(self.advance())
            elif integer:
                base = Qualified(self._integer_type(integer, start))
            elif isinstance(named, Qualified):
                self.advance()
                base = named
            elif self.token in ("struct", "union", "enum"):
                base = Qualified(self._tagged())
            elif self.accept("__typeof__") or self.accept("typeof"):
                base = self.operand_type()
            elif self.token.isidentifier() and self.token not in KEYWORDS:
                types = [name for name, entity in self.names.items() if isinstance(entity, Qualified)]
                raise self.error(f"unknown type {self.token[:80]}{suggestion(self.token, types)}")
            else:
                raise self.unexpected("a type")
        for access in ("write_only", "read_write"):
            if access in marks:
                base = base._replace(type=WRITABLE_IMAGES.get((access, base.type.name), base.type))
        return self._qualify(base, marks), marks

    def _integer_type(self, words: list[str], start: int) -> Number:
        sizes = [word for word in words if word in ("char", "short", "long")]
        if len(sizes) > 1 or len(set(words)) < len(words) or {"signed", "unsigned"} <= set(words):
            raise self.error(f"OpenCL C has no type {' '.join(words[:9])}", start)
        bits = {"char": 8, "short": 16, "long": 64}[sizes[0]] if sizes else 32
        return INTEGERS["unsigned" not in words, bits]

    def _qualify(self, base: Qualified, marks: Marks) -> Qualified:
        if not marks:
            return base
        spaces = {space for space in _SPACES if space in marks or space == base.space}
        if len(spaces) > 1:
            raise self.error(f"a type cannot be both {' and '.join(sorted(spaces))}", self.index - 1)
        const, volatile = base.const or "const" in marks, base.volatile or "volatile" in marks
        return Qualified(base.type, "".join(spaces), const, volatile, base.align)

    def _modifiers(self, marks: Marks) -> Marks:
        while self.token in _MODIFIERS:
            self.attributes(marks)
            if self.token in _MODIFIERS:
                marks[_MODIFIERS[self.advance()]] = []
        return marks

    def attributes(self, marks: Marks) -> Marks:
        while self.accept("__attribute__"):
            self.expect("(")
            self.expect("(")
            while self.token != ")":
                self._attribute(marks)
                if not self.accept(","):
                    break
            self.expect(")")
            self.expect(")")
        return marks

    def _attribute(self, marks: Marks) -> None:
        at = self.index
        name = self.advance().strip("_")
        if name in ("vector_size", "mode", "address_space", "alias", "cleanup"):
            raise self.error(f"the attribute {name} is not supported", at)
        if name == "aligned" and self.token != "(":
            marks[name] = [LARGEST_ALIGNMENT]
        elif name in ("packed", "overloadable"):
            marks[name] = []
        elif name in ("aligned", "reqd_work_group_size", "ext_vector_type"):
            self.expect("(")
            values = [self.integer_constant()]
            while self.accept(","):
                values.append(self.integer_constant())
            self.expect(")")
            shaped = len(values) == (3 if name == "reqd_work_group_size" else 1)
            if not shaped or not all(0 < value <= 1 << 16 for value in values):
                raise self.error(f"wrong arguments for the attribute {name}", at)
            if name == "aligned" and values[0].bit_count() != 1:
                raise self.error("an alignment must be a power of two", at)
            marks[name] = max(values, marks.get(name, [])) if name == "aligned" else values
        elif self.accept("("):  # any other attribute is only a hint: skip its arguments
            depth = 1
            while depth:
                depth += {"(": 1, ")": -1}.get(self.advance(), 0)

    def _tagged(self) -> Type:
        keyword = self.advance()
        marks = self.attributes({})
        at = self.index
        tag = f"{keyword} {self.identifier()}" if self.token != "{" else ""
        type = self.names.get(tag)
        if not isinstance(type, Type) or (self.token in ("{", ";") and not self.in_this_scope(tag)):
            type = INT if keyword == "enum" else Record(tag or f"unnamed {keyword}", keyword == "union")
            if tag:
                self.define(tag, type, at)
        if not self.accept("{"):
            if marks and isinstance(type, Record):
                self._attributes_of.setdefault(type, {}).update(marks)
            return type
        marks = self._attributes_of.get(type, {}) | marks
        self.descend()
        if isinstance(type, Record):
            fields = self._fields()
            self._lay_out(type, fields, self.attributes(marks), at)
        else:
            values = self._enumerators()
            type = _enum_type(values, "packed" in self.attributes(marks))
            if tag:
                self.names[tag] = type
        self.depth -= 1
        return type

    def _enumerators(self) -> list[int]:
        values: list[int] = []
        while self.token != "}":
            at, name = self.index, self.identifier()
            next_in_order = values[-1] + 1 if values else 0
            value = self.integer_constant() if self.accept("=") else next_in_order
            if not INT.lowest <= value <= UINT.highest:
                raise self.error(f"{value} does not fit an enum", at)
            self.define(name, tree.Constant(INT if value <= INT.highest else UINT, value), at)
            values.append(value)
            if not self.accept(","):
                break
        self.expect("}")
        return values

    def _fields(self) -> list[Declarator]:
        fields = []
        while not self.accept("}"):
            base, marks = self.specifiers()
            while True:
                field = self.declarator(base, marks, named=self.token != ";")
                if self.token == ":":
                    raise self.error("OpenCL C has no bit-fields")
                if field.parameters is not None or not field.declared.type.size:
                    problem = f"a member cannot be a function or of type {field.declared.type}"
                    raise self.error(problem, field.at)
                if field.name or base.type.name.startswith("unnamed "):
                    fields.append(field)
                if not self.accept(","):
                    break
            self.expect(";")
        return fields

    def _lay_out(self, record: Record, fields: list[Declarator], marks: Marks, at: int) -> None:
        if record.size or not fields:
            raise self.error(f"{record} {'is already defined' if record.size else 'has no members'}", at)
        end, record.align = 0, max(marks.get("aligned", [1]))
        limit = self._packing.limit_at(at)
        for index, (name, place, declared, _, own) in enumerate(fields):
            packed = "packed" in marks or "packed" in own
            align = max(own.get("aligned", [1])) if packed else declared.align or declared.type.align
            align = min(align, limit or align)
            offset = 0 if record.union else round_up(end, align)
            end, record.align = max(end, offset + declared.type.size), max(record.align, align)
            record.fields.append(Member(declared, offset, (index,)))
            members = {name: record.fields[-1]}
            if not name and isinstance(declared.type, Record):
                members = {
                    inner: Member(member.declared, offset + member.offset, (index, *member.path))
                    for inner, member in declared.type.members.items()
                }
            if not record.members.keys().isdisjoint(members):
                raise self.error(f"{record} already has a member of this name", place)
            record.members |= members
        record.size = round_up(end, record.align)
        record.depth = 1 + max(field.declared.type.depth for field in fields)
        record.smallest_part = min(field.declared.type.smallest_part for field in fields)
        self._check_size(record, at)

    def _check_size(self, type: Type, at: int) -> None:
        if type.size > limits.TYPE_BYTES:
            raise self.error(f"a type may have {limits.TYPE_BYTES >> 30} GiB at most", at)
        if type.depth > limits.TYPE_NESTING:
            raise self.error(f"the type nests more than {limits.TYPE_NESTING} deep", at)

    def declarator(self, base: Qualified, marks: Marks, named: bool = True) -> Declarator:
        depth = self.depth
        name, at, steps = self._shape(named)
        parameters = self._parameters() if name and self.accept("(") else None
        if parameters is not None and self.words[at + 1] != "(":
            raise self.error("OpenCL C has no pointers to functions", at)
        self.depth = depth
        if self.token == "__attribute__":
            marks = self.attributes(dict(marks))
        if "ext_vector_type" in marks:
            if not isinstance(base.type, Number) or marks["ext_vector_type"][0] not in WIDTHS:
                raise self.error("ext_vector_type needs a number and a width of 2, 3, 4, 8 or 16", at)
            base = base._replace(type=base.type.times(marks["ext_vector_type"][0]))
        for step in steps:
            base = step(base)
        if "aligned" in marks:
            least = 1 if "typedef" in marks else base.align or base.type.align  # only a typedef can lower it
            base = base._replace(align=max(least, *marks["aligned"]))
        return Declarator(name, at, base, parameters, marks)

    def _shape(self, named: bool) -> tuple[str, int, list[Callable[[Qualified], Qualified]]]:
        """The declared name, its token, and the steps (pointer to, array of) that build up its type."""
        self.descend()
        if self.accept("*"):
            marks = self._modifiers({})
            name, at, steps = self._shape(named)
            return name, at, [lambda to: self._pointer(to, marks, at), *steps]
        name, at, steps = "", self.index, []
        if self.token == "(" and (named or self.peek() == "*"):
            self.advance()
            name, at, steps = self._shape(named)
            self.expect(")")
        elif named or (self.token.isidentifier() and self.token not in KEYWORDS):
            name = self.identifier()
        while self.accept("["):
            self.descend()
            self._modifiers({})
            steps.insert(0, self._array(None if self.token == "]" else self.integer_constant(), at))
            self.expect("]")
        return name, at, steps

    def _pointer(self, to: Qualified, marks: Marks, at: int) -> Qualified:
        if is_handle(to.type):
            raise self.error(f"there are no pointers to {to.type}", at)
        return self._qualify(Qualified(Pointer(to)), marks)

    def _array(self, length: int | None, at: int) -> Callable[[Qualified], Qualified]:
        def step(element: Qualified) -> Qualified:
            if not element.type.size or (length is not None and length < 1):
                raise self.error(f"an array cannot have {length or 'no'} elements of {element.type}", at)
            array = Array(element.type, length)
            self._check_size(array, at)
            return element._replace(type=array)

        return step

    def _parameters(self) -> list[tree.Variable]:
        parameters: list[tree.Variable] = []
        if self.token == "void" and self.peek() == ")":
            self.advance()
        while not self.accept(")"):
            if parameters:
                self.expect(",")
            name, at, declared, nested, _ = self.declarator(*self.specifiers(), named=False)
            if isinstance(declared.type, Array):
                declared = Qualified(Pointer(declared._replace(type=declared.type.element)))
            if nested is not None or declared.type is VOID or len(parameters) == limits.PARAMETERS:
                raise self.error(
                    f"a function takes up to {limits.PARAMETERS} values, and no void or function", at
                )
            if declared.space not in ("", "private") and not is_handle(declared.type):
                raise self.error(f"a parameter cannot be {declared.space}, though it may point there", at)
            parameters.append(tree.Variable(name, declared._replace(space="private"), at))
        return parameters
