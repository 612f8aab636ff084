"""Expressions. The rules of `operators` and `builtins` give them their types."""

from abc import abstractmethod
from contextlib import suppress

from spvasm.errors import Error, suggestion
from spvasm.opencl import conversions, limits, operators, overloads, tree
from spvasm.opencl.builtins.calls import call_builtin
from spvasm.opencl.builtins.rules import hold
from spvasm.opencl.conversions import value_of
from spvasm.opencl.parse import literals
from spvasm.opencl.parse.declarators import KEYWORDS, DeclaratorParser
from spvasm.opencl.tree import Constant, Expression
from spvasm.opencl.types import (
    CHAR,
    INT,
    UINT,
    Array,
    Number,
    Pointer,
    Qualified,
    Record,
    Type,
    is_handle,
    is_vector,
)
from spvasm.preprocess.condition import PRECEDENCE

_ASSIGNMENTS = frozenset(("=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="))
_PREFIXES = frozenset(("+", "-", "~", "!", "*", "&", "++", "--"))
_POSTFIXES = frozenset(("[", ".", "->", "++", "--"))
_MEASURES = frozenset(("sizeof", "vec_step", "__alignof__", "__alignof", "_Alignof"))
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

    def operand_type(self) -> Qualified:
        if self.token != "(" or not self.starts_type(self.peek()):
            operand = self._unary()
            align = operand.variable.declared.align if isinstance(operand, tree.Name) else 0
            return Qualified(operand.type, align=align)
        self.advance()
        declared = self.type_name()
        self.expect(")")
        return declared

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
            result = self._assigned(result, operator[:-1], at)
        self.depth -= 1
        return self._placed(result, at)

    def _assigned(self, target: Expression, operator: str, at: int) -> Expression:
        """Read the right side of an assignment. `operator` is what stands before the `=`, if anything."""
        calls = self.calls_with_pointers
        value = self.value()
        self.blame = at
        if not operator or self.calls_with_pointers == calls:
            return self._assign(operator, target, value)
        # The call may change the target, as in `x += next(&x)`. Clang reads the target after it.
        evaluate, value = hold(value)
        return tree.Then(target.type, [evaluate], self._assign(operator, target, value))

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
            return self._measured(operator, at)
        operand = self._unary()
        self.blame = at
        if operator in ("++", "--"):
            return self._assign(operator[0], operand, _ONE)
        if operator == "&":
            return conversions.address_of(operand)[0]
        if operator == "*":
            return operators.dereference(value_of(operand))
        return operators.unary(operator, value_of(operand))

    def _measured(self, operator: str, at: int) -> Constant:
        declared = self.operand_type()
        type = declared.type
        if operator == "vec_step" and isinstance(type, Number):
            return Constant(INT, type.size // type.element.size)
        if operator == "vec_step" or not type.size:
            raise self.error(f"{operator} cannot measure {type}", at)
        return Constant(UINT, type.size if operator == "sizeof" else declared.align or type.align)

    def _parenthesized(self, at: int) -> Expression:
        if not self.starts_type(self.token):
            result = self.statement_expression() if self.token == "{" else self.expression()
            self.expect(")")
            return result
        type = self.type_name().type
        self.expect(")")
        if self.token == "{":
            return self._temporary(*self.initializer(type))
        if is_vector(type) and self.token == "(" and not self.starts_type(self.peek()):
            parts = self._arguments()[0]
            self.blame = at
            return operators.vector_literal(type, parts)
        operand = self._unary()
        self.blame = at
        return conversions.cast(value_of(operand), type)

    def _temporary(self, type: Type, parts: list[tree.Part]) -> Expression:
        """An object with no name: a compound literal, or a value whose parts need addresses."""
        if is_vector(type) and self.token != "[":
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
            operand = self._object(operand) if is_vector(operand.type) else operand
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
                name = self.function.name + "\0"
                return self._string_variable(at, [Constant(CHAR, ord(each)) for each in name])
            if function is not None:
                raise self.error("OpenCL C has no pointers to functions", at)
            raise self.error(f"unknown name {name[:80]}{suggestion(name, self.names)}", at)
        self.descend()
        arguments, places = self._arguments()
        self.blame = at
        self.calls_with_pointers += any(isinstance(each.type, Pointer) for each in arguments)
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
        result = literals.constant(word, self.real)
        if result is None:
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
            characters = literals.characters(self.token)
            if characters is None:
                raise self.error("a string must be closed, and hold no escapes but those of C")
            codes += characters
            self.advance()
        return [*codes, Constant(CHAR, 0)]
