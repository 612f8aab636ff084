"""Expressions. The rules of `operators` and `builtins` give them their types."""

import re
from abc import abstractmethod
from contextlib import suppress

from spvasm.errors import Error, suggestion
from spvasm.opencl import conversions, fold, limits, operators, overloads, tree
from spvasm.opencl.builtins.calls import call_builtin
from spvasm.opencl.conversions import value_of
from spvasm.opencl.parse.declarators import KEYWORDS, DeclaratorParser
from spvasm.opencl.tree import Constant, Expression
from spvasm.opencl.types import (
    BOOL,
    CHAR,
    FLOAT,
    HALF,
    INT,
    LONG,
    UINT,
    ULONG,
    Array,
    Number,
    Pointer,
    Qualified,
    Record,
    Type,
    is_handle,
)
from spvasm.preprocess.condition import PRECEDENCE, character_literal, integer_literal

_ASSIGNMENTS = frozenset(("=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="))
_PREFIXES = frozenset(("+", "-", "~", "!", "*", "&", "++", "--"))
_POSTFIXES = frozenset(("[", ".", "->", "++", "--"))
_MEASURES = frozenset(("sizeof", "vec_step", "__alignof__", "__alignof", "_Alignof"))
_REAL = re.compile(
    r"((?=\d*+[.e])(?:\d++\.?\d*+|\.\d++)(?:e[-+]?\d++)?|0x(?:[\da-f]++\.?[\da-f]*+|\.[\da-f]++)p[-+]?\d++)([fh]?)",
    re.IGNORECASE | re.ASCII,
)
_CHARACTER = re.compile(r"\\[0-7]{1,3}|\\x[\da-fA-F]{1,2}|\\.|.")
_ONE = Constant(INT, 1)


class ExpressionParser(DeclaratorParser):
    @abstractmethod
    def initializer(self, type: Type) -> tuple[Type, list[tree.Part]]:
        """The type, with an array's open length filled in, and the values."""

    @abstractmethod
    def statement_expression(self) -> Expression:
        """The braces of `({ ... })`."""

    def _placed(self, node: Expression, at: int) -> Expression:
        """Note where a node stands. The library's code has no places, and takes that of its caller."""
        if self.template is None and not isinstance(node, Constant):
            node.at = at
        return node

    def integer_constant(self) -> int:
        at = self.index
        result = self.value()
        if not isinstance(result, Constant) or not isinstance(result.value, int):
            raise self.error("expected a constant integer", at)
        return result.value

    def operand_type(self) -> Type:
        if self.token != "(" or not self.starts_type(self.peek()):
            return self._unary().type
        self.advance()
        type = self.type_name().type
        self.expect(")")
        return type

    def expression(self) -> Expression:
        result = self._assignment()
        if self.token != ",":
            return result
        first: list[tree.Statement] = []
        while self.accept(","):
            first.append(value_of(result))
            result = self._assignment()
        result = value_of(result)
        return tree.Then(result.type, first, result)

    def value(self) -> Expression:
        """An expression with no comma operator, whose value is read."""
        at = self.index
        result = self._assignment()
        self.blame = at
        return value_of(result)

    def _assignment(self) -> Expression:
        result = self._unary()
        if self.token in PRECEDENCE:
            result = self._binary(result, 1)
        if self.token != "?" and self.token not in _ASSIGNMENTS:
            return result
        at, operator = self.index, self.advance()
        self.descend()
        if operator == "?":
            yes = self.expression()
            self.expect(":")
            no = self.value()
            self.blame = at
            result = operators.conditional(value_of(result), value_of(yes), no)
        else:
            value = self.value()
            self.blame = at
            result = self._assign(operator[:-1], result, value)
        self.depth -= 1
        return self._placed(result, at)

    def _assign(
        self, operator: str, target: Expression, value: Expression, gives_previous: bool = False
    ) -> Expression:
        result = operators.assign(operator, target, value, gives_previous)
        if isinstance(target, tree.Name):
            self.note_flow(target.variable, result.value)
        return result

    def note_flow(self, variable: tree.Variable | None, value: Expression) -> None:
        """Record an assignment for `lower/origins.py`. None stands for the function's result."""
        if isinstance(value.type, Pointer) or is_handle(value.type):
            self.function.flows.append((variable, value))

    def _binary(self, left: Expression, lowest: int) -> Expression:
        depth = self.depth
        while (level := PRECEDENCE.get(self.token, 0)) >= lowest:
            self.descend()
            at, operator = self.index, self.advance()
            right = self._unary()
            if PRECEDENCE.get(self.token, 0) > level:
                right = self._binary(right, level + 1)
            self.blame = at
            left = self._placed(operators.binary(operator, value_of(left), value_of(right)), at)
        self.depth = depth
        return left

    def _unary(self) -> Expression:
        token, at, depth = self.token, self.index, self.depth
        entity = self.names.get(token)
        if isinstance(entity, tree.Variable):
            self.advance()
            result = self._mention(entity)
        elif token in _PREFIXES or token == "(" or token in _MEASURES:
            self.descend()
            self.advance()
            result = self._parenthesized(at) if token == "(" else self._prefixed(token, at)
        elif isinstance(entity, Constant):
            self.advance()
            result = entity
        elif token.isidentifier() and token not in KEYWORDS and not isinstance(entity, Qualified):
            result = self._call()
        else:
            result = self._literal()
        while self.token in _POSTFIXES:
            self.descend()
            result = self._postfixed(result)
        self.depth = depth
        return self._placed(result, at)

    def _mention(self, variable: tree.Variable) -> Expression:
        variable.used = True
        self.function.mentioned[variable] = None
        return tree.Name(variable.declared.type, variable)

    def _prefixed(self, operator: str, at: int) -> Expression:
        if operator in _MEASURES:
            type = self.operand_type()
            if not type.size or (operator == "vec_step" and not isinstance(type, Number)):
                raise self.error(f"{operator} cannot measure {type}", at)
            if operator == "vec_step" and isinstance(type, Number):
                return Constant(INT, type.size // type.element.size)
            return Constant(UINT, type.size if operator == "sizeof" else type.align)
        operand = self._unary()
        self.blame = at
        if operator in ("++", "--"):
            return self._assign(operator[0], operand, _ONE)
        if operator == "&":
            return conversions.address_of(operand)[0]
        if operator == "*":
            return operators.dereference(value_of(operand))
        return operators.unary(operator, value_of(operand))

    def _parenthesized(self, at: int) -> Expression:
        if not self.starts_type(self.token):
            result = self.statement_expression() if self.token == "{" else self.expression()
            self.expect(")")
            return result
        type = self.type_name().type
        self.expect(")")
        if self.token == "{":
            return self._temporary(*self.initializer(type))
        if (
            isinstance(type, Number)
            and type.count > 1
            and self.token == "("
            and not self.starts_type(self.peek())
        ):
            parts = self._arguments()[0]
            self.blame = at
            return operators.vector_literal(type, parts)
        operand = self._unary()
        self.blame = at
        return conversions.cast(value_of(operand), type)

    def _temporary(self, type: Type, parts: list[tree.Part]) -> Expression:
        """An object with no name: a compound literal, or a value whose parts need addresses."""
        if isinstance(type, Number) and type.count > 1 and self.token != "[":
            return tree.Then(type, [], parts[0][1])
        variable = self.new_variable("", Qualified(type, "private"), self.index - 1)
        pointer, through = conversions.address_of(self._mention(variable))
        return operators.dereference(tree.Then(through, [tree.Declare(variable, parts)], pointer))

    def new_variable(self, name: str, declared: Qualified, at: int) -> tree.Variable:
        if declared.type.size > limits.VARIABLE_BYTES:
            raise self.error(f"a variable may have {limits.VARIABLE_BYTES >> 10} KiB at most", at)
        if not declared.type.size and not is_handle(declared.type):
            raise self.error(f"a variable cannot be of type {declared.type}", at)
        in_memory = isinstance(declared.type, (Array, Record)) or declared.space != "private"
        return tree.Variable(name, declared, at, in_memory and not is_handle(declared.type))

    def _object(self, operand: Expression) -> Expression:
        """The operand as something that has an address: itself, or else a temporary copy."""
        if isinstance(operand, (tree.Name, tree.Dereference)):
            return operand
        result = self._temporary(operand.type, [(0, operand)])
        assert isinstance(result, tree.Dereference)
        result.through = Pointer(result.through.to._replace(const=True))  # a store to the copy would be lost
        return result

    def _postfixed(self, operand: Expression) -> Expression:
        at = self.blame = self.index
        if self.token == "[":
            is_vector = isinstance(operand.type, Number) and operand.type.count > 1
            operand = self._object(operand) if is_vector else operand
            self.advance()
            index = self.expression()
            self.expect("]")
            self.blame = at
            return operators.subscript(operand, value_of(index))
        operator = self.advance()
        if operator in ("++", "--"):
            return self._assign(operator[0], operand, _ONE, gives_previous=True)
        if operator == "->":
            operand = operators.dereference(value_of(operand))
        self.blame, name = self.index, self.identifier()
        if isinstance(operand.type, Record):
            return operators.member(self._object(operand), operand.type, name)
        return operators.swizzle(operand, name)

    def _arguments(self) -> tuple[list[Expression], list[int]]:
        self.expect("(")
        arguments: list[Expression] = []
        places = []
        while not self.accept(")"):
            if arguments and not self.accept(","):
                raise self.unexpected(", or )")
            places.append(self.index)
            arguments.append(self.value())
        return arguments, places

    def _call(self) -> Expression:
        at, name = self.index, self.advance()
        function = self.names.get(name)
        if self.token != "(":
            if name == "__func__":
                self.count_characters(len(self.function.name))
                return self._string_variable(
                    at, [Constant(CHAR, ord(each)) for each in self.function.name + "\0"]
                )
            if function is not None:
                raise self.error("OpenCL C has no pointers to functions", at)
            raise self.error(f"unknown name {name[:80]}{suggestion(name, self.names)}", at)
        self.descend()
        arguments, places = self._arguments()
        self.blame = at
        if not isinstance(function, tree.Function):
            return call_builtin(name, arguments, self.names, self.template)
        if any(each.overloadable for each in self.functions[name]):
            if not any(overloads.fits_exactly(each, arguments) for each in self.functions[name]):
                with suppress(Error):  # the program may be adding overloads to a built-in
                    return call_builtin(name, arguments, (), None)
            function = overloads.choose(self.functions[name], arguments)
        if len(arguments) != len(function.parameters):
            raise self.error(f"{name} takes {len(function.parameters)} arguments, not {len(arguments)}", at)
        self.function.callees.setdefault(function, at)
        for index, parameter in enumerate(function.parameters):
            self.blame = places[index]
            arguments[index] = conversions.implicit(arguments[index], parameter.declared.type)
        return tree.Call(function.result, function, arguments)

    def _literal(self) -> Expression:
        word = self.token
        if word.startswith('"'):
            return self._string_variable(self.index, self.string())
        if word in ("true", "false"):
            result = Constant(BOOL, int(word == "true"))
        elif integer := integer_literal(word):
            result = _integer(*integer, decimal=word[0] != "0")
        elif real := _REAL.fullmatch(word):
            type = {"f": FLOAT, "h": HALF, "": self.real}[real[2].lower()]
            result = Constant(type, fold.convert(_real(real[1]), type))
        elif (character := character_literal(word)) is not None:
            result = Constant(INT, character)
        else:
            raise self.unexpected("a number of 64 bits at most" if word[:1].isdigit() else "an expression")
        self.advance()
        return result

    def _string_variable(self, at: int, codes: list[Expression]) -> Expression:
        variable = self.new_variable("", Qualified(Array(CHAR, len(codes)), "constant"), at)
        variable.initial = list(enumerate(codes))
        return self._mention(variable)

    def string(self) -> list[Expression]:
        """The characters of adjacent string literals, and the zero that ends them."""
        codes: list[Expression] = []
        while self.token.startswith('"'):
            self.count_characters(len(self.token))
            pieces = _CHARACTER.findall(self.token, 1)
            values = [code for piece in pieces[:-1] for code in _character_codes(piece)]
            if pieces[-1:] != ['"'] or None in values:
                raise self.error("a string must be closed, and hold no escapes but those of C")
            codes += [Constant(CHAR, value or 0) for value in values]
            self.advance()
        return [*codes, Constant(CHAR, 0)]


def _character_codes(piece: str) -> list[int | None]:
    """The chars for one character or escape of a string, which is UTF-8. None stands for a wrong escape."""
    if piece.startswith("\\"):
        return [character_literal(f"'{piece}'")]
    return list(memoryview(piece.encode(errors="replace")).cast("b"))


def _integer(value: int, suffix: str, decimal: bool) -> Constant:
    types = (UINT, ULONG) if "u" in suffix else (INT, LONG, ULONG) if decimal else (INT, UINT, LONG, ULONG)
    bits = 64 if "l" in suffix else 32
    return Constant(next(type for type in types if value <= type.highest and type.bits >= bits), value)


def _real(text: str) -> float:
    try:
        return float.fromhex(text) if text[:2].lower() == "0x" else float(text)
    except (OverflowError, ValueError):
        return float("inf")
