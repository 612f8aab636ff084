"""Statements, declarations and function definitions."""

from collections.abc import Iterator
from contextlib import contextmanager

from spvasm.errors import Unsupported
from spvasm.opencl import conversions, fold, limits, overloads, tree
from spvasm.opencl.conversions import truth, value_of
from spvasm.opencl.parse.declarators import Declarator
from spvasm.opencl.parse.initializers import InitializerParser
from spvasm.opencl.types import SAMPLER, VOID, Array, Image, Number, Qualified, Record, same
from spvasm.preprocess import Preprocessed


class Parser(InitializerParser):
    def __init__(self, source: Preprocessed) -> None:
        super().__init__(source)
        self._loops = self._switches = 0  # how many of each enclose the current statement
        self._in_loop_header = False
        self._jumps = 0  # how many break, continue and return statements were read so far
        self._statements = {
            "{": self._compound,
            "if": self._if,
            "for": self._for,
            "while": self._while,
            "do": self._do,
            "switch": self._switch,
            "break": self._jump,
            "continue": self._jump,
            "return": self._return,
        }

    def program(self) -> None:
        while self.token:
            if not self.accept(";"):
                self._declaration(tree.Block([]))

    def _declaration(self, block: tree.Block) -> None:
        base, marks = self.specifiers()
        while self.token != ";":
            declarator = self.declarator(base, marks)
            if "typedef" in marks:
                self._typedef(declarator)
            elif declarator.parameters is None:
                self._variable(declarator, block)
            else:
                function = self._prototype(declarator, declarator.parameters)
                if self.token == "{" and self.function is self.outside:
                    self._definition(function, declarator.parameters)
                    return
            if not self.accept(","):
                break
        self.expect(";")

    def _typedef(self, declarator: Declarator) -> None:
        name, at, declared, parameters, _ = declarator
        if parameters is not None:
            raise self.error("OpenCL C has no function types", at)
        earlier = self.names.get(name)
        if not (
            isinstance(earlier, Qualified)
            and earlier[1:] == declared[1:]
            and same(earlier.type, declared.type)
        ):
            self.define(name, declared, at)

    def _prototype(self, declarator: Declarator, parameters: list[tree.Variable]) -> tree.Function:
        name, at, declared, _, marks = declarator
        if isinstance(declared.type, (Array, Image)) or declared.type is SAMPLER:
            raise self.error(f"a function cannot return {declared.type}", at)
        function = self._declared_function(declarator, parameters)
        if self.names.get(name) is not self.functions[name][0]:
            self.define(name, self.functions[name][0], at)
        function.is_kernel |= "kernel" in marks
        if function.is_kernel and function.result is not VOID:
            raise self.error("a kernel must return void", at)
        if "reqd_work_group_size" in marks:
            x, y, z = marks["reqd_work_group_size"]
            function.required_size = x, y, z
        return function

    def _declared_function(self, declarator: Declarator, parameters: list[tree.Variable]) -> tree.Function:
        """The function that an earlier declaration made, or else a new one."""
        name, at, declared, _, marks = declarator
        namesakes = self.functions.setdefault(name, [])
        overloadable = "overloadable" in marks and "kernel" not in marks
        # As in Clang, one function of a name may go without the attribute.
        earlier = next((each for each in namesakes if overloads.has_parameters(each, parameters)), None)
        if earlier is None and not overloadable:
            earlier = next((each for each in namesakes if not each.overloadable), None)
        if earlier is None:
            if len(namesakes) == limits.OVERLOADS:
                raise self.error(f"a function may have {limits.OVERLOADS} overloads at most", at)
            namesakes.append(tree.Function(name, declared.type, parameters, at, overloadable=overloadable))
            return namesakes[-1]
        before, now = ([each.declared.type for each in listed] for listed in (earlier.parameters, parameters))
        if len(before) != len(now) or not all(map(same, before, now)):
            hint = "to overload it, give it __attribute__((overloadable))"
            raise self.error(f"{name[:80]} was declared with other parameters; {hint}", at)
        if not same(earlier.result, declared.type):
            raise self.error(f"{name[:80]} was declared to return {earlier.result}", at)
        return earlier

    def _definition(self, function: tree.Function, parameters: list[tree.Variable]) -> None:
        if function.body is not None:
            raise self.error(f"{function.name[:80]} is already defined")
        self.function, function.parameters = function, parameters
        self.open_scope()
        for type in (function.result, *(parameter.declared.type for parameter in parameters)):
            self.blame = function.at
            value_of(tree.Expression(type))  # refuses a struct that cannot be copied
        for parameter in parameters:
            parameter.in_memory = isinstance(parameter.declared.type, Record)
            if parameter.name:
                self.define(parameter.name, parameter, parameter.at)
        self.expect("{")
        start, function.body = self.index, self._until_brace()
        function.tokens = self.index - start
        self.close_scope()
        self.function = self.outside

    def _space(self, declarator: Declarator) -> str:
        _, at, declared, _, marks = declarator
        if "extern" in marks or isinstance(declared.type, Image):
            raise self.error("a variable cannot be extern or an image", at)
        lasting = self.function is self.outside or "static" in marks
        if declared.space == "constant" or (
            lasting and not declared.space and (declared.const or declared.type is SAMPLER)
        ):
            return "constant"
        if lasting and declared.space in ("", "global"):  # valid from OpenCL C 2.0 on
            self.blame = at
            raise Unsupported("a variable that outlives a kernel must be in the constant address space")
        if lasting or declared.space == "global":
            raise self.error(f"this variable cannot be in the {declared.space} address space", at)
        if declared.space == "local" and not self.function.is_kernel:
            raise self.error("only a kernel can declare a local variable", at)
        return declared.space or "private"

    def _variable(self, declarator: Declarator, block: tree.Block) -> None:
        name, at = declarator.name, declarator.at
        declared = declarator.declared._replace(space=self._space(declarator))
        parts = None
        # An array whose initializer gives its length is defined after that initializer.
        if isinstance(declared.type, Array) and declared.type.length is None and self.accept("="):
            type, parts = self.initializer(declared.type)
            declared = declared._replace(type=type)
        variable = self.new_variable(name, declared, at)
        self.define(name, variable, at)
        if parts is None and self.accept("="):
            parts = self.initializer(declared.type)[1]
        if parts is not None and declared.space == "local":
            raise self.error("a local variable cannot have an initializer", at)
        if parts is None and (declared.space == "constant" or declared.type is SAMPLER):
            raise self.error(f"{name[:80]} needs an initializer", at)
        if parts and not isinstance(declared.type, (Array, Record)):
            value = parts[0][1]
            self.note_flow(variable, value)
            fixed = declared.const or declared.space == "constant" or declared.type is SAMPLER
            if fixed and isinstance(value, tree.Constant):
                variable.constant = value
        if declared.space == "constant":
            variable.initial = parts
        elif declared.space == "private":
            variable.assigned |= parts is None or variable.used
            block.statements.append((at, tree.Declare(variable, parts)))

    def _until_brace(self) -> tree.Block:
        block = tree.Block([])
        while not self.accept("}"):
            self._item(block)
        return block

    def statement_expression(self) -> tree.Expression:
        if self.function is self.outside:
            raise self.error("a statement expression must stand in a function")
        block = self._compound()
        last = block.statements[-1][1] if block.statements else None
        if not isinstance(last, tree.Expression):
            return tree.Then(VOID, [block], tree.Constant(VOID, 0))
        block.statements.pop()
        return tree.Then(last.type, [block], last)

    def _item(self, block: tree.Block) -> None:
        """Read a statement or a declaration into a block."""
        if self.token == "__attribute__":
            start = self.index
            self.attributes({})
            if self.starts_type(self.token):
                self.index, self.token = start, self.words[start]
        while self.peek() == ":" and self.token != "default" and self.identifier():  # a label, never used
            self.advance()
        at, token = self.index, self.token
        if token in self._statements:
            self.descend()
            block.statements.append((at, self._statements[token]()))
            self.depth -= 1
        elif self.starts_type(token) or (token not in self.names and self._looks_declared()):
            self._declaration(block)
        elif token in ("case", "default"):
            raise self.error(f"{token} must stand in a switch, outside any if or loop within it")
        elif token == "goto":
            raise self.error("goto cannot be expressed in Vulkan's structured control flow")
        elif not self.accept(";"):
            block.statements.append((at, self._full_expression()))
            self.expect(";")

    def _looks_declared(self) -> bool:
        """Whether two names stand in a row, which makes the first a misspelt type."""
        reserved = ("case", "goto", "sizeof", "else")
        return self.token.isidentifier() and self.peek().isidentifier() and self.token not in reserved

    def _full_expression(self) -> tree.Expression:
        at = self.index
        result = self.expression()
        self.blame = at
        return value_of(result)

    def _body(self) -> tree.Block:
        if self.token == "{":
            return self._compound()
        block = tree.Block([])
        self.open_scope()
        self._item(block)
        self.close_scope()
        return block

    def _loop(self, test: tree.Expression | None, step: tree.Expression | None = None) -> tree.Loop:
        """Read a loop's body."""
        self._loops += 1
        jumps, body = self._jumps, self._body()
        self._loops -= 1
        return tree.Loop(test, body, step, has_jumps=self._jumps > jumps)

    def _in_parentheses(self, keyword: str) -> tree.Expression:
        self.expect(keyword)
        self.expect("(")
        result = self._full_expression()
        self.expect(")")
        return result

    def _compound(self) -> tree.Block:
        self.advance()
        self.open_scope()
        block = self._until_brace()
        self.close_scope()
        return block

    def _if(self) -> tree.Statement:
        test = truth(self._in_parentheses("if"))
        return tree.If(test, self._body(), self._body() if self.accept("else") else None)

    @contextmanager
    def _loop_header(self) -> Iterator[None]:
        """SPIR-V lets nothing jump out of a loop's test or step, as a statement expression could."""
        before = self._loops, self._switches, self._in_loop_header
        self._loops, self._switches, self._in_loop_header = 0, 0, True
        yield
        self._loops, self._switches, self._in_loop_header = before

    def _loop_test(self) -> tree.Expression:
        with self._loop_header():
            return truth(self._in_parentheses("while"))

    def _while(self) -> tree.Statement:
        return self._loop(self._loop_test())

    def _do(self) -> tree.Statement:
        self.advance()
        loop = self._loop(None)
        loop.test, loop.tests_last = self._loop_test(), True
        self.expect(";")
        return loop

    def _for(self) -> tree.Statement:
        at, block = self.index, tree.Block([])
        self.advance()
        self.expect("(")
        self.open_scope()
        if self.token in self._statements:
            raise self.unexpected("an expression or a declaration")
        self._item(block)
        with self._loop_header():
            test = None if self.token == ";" else truth(self._full_expression())
            self.expect(";")
            step = None if self.token == ")" else self._full_expression()
        self.expect(")")
        block.statements.append((at, self._loop(test, step)))
        self.close_scope()
        return block

    def _switch(self) -> tree.Statement:
        selector = self._in_parentheses("switch")
        type = conversions.promoted(conversions.integer(selector, "switch"))
        self._switches += 1
        sections = [tree.Section([], False, tree.Block([]))]  # the first takes what precedes any label
        self._switch_item(sections, type, set())
        for section in sections:
            for _, statement in section.body.statements:
                if isinstance(statement, tree.Declare):
                    statement.variable.assigned = True  # a later case sees it without passing its declaration
        self._switches -= 1
        return tree.Switch(conversions.convert(selector, type), sections[1:])

    def _switch_item(self, sections: list[tree.Section], type: Number, seen: set[int | None]) -> None:
        """Read a statement with its labels. Braces only scope names, so labels may stand within them."""
        while self.token in ("case", "default"):
            if len(sections) == 1 or sections[-1].body.statements:
                sections.append(tree.Section([], False, tree.Block([])))
            self._label(sections[-1], type, seen)
        if self.accept("{"):
            self.descend()
            self.open_scope()
            while not self.accept("}"):
                self._switch_item(sections, type, seen)
            self.close_scope()
            self.depth -= 1
        elif self.token != "}":
            self._item(sections[-1].body)

    def _label(self, section: tree.Section, type: Number, seen: set[int | None]) -> None:
        at = self.index
        value = int(fold.convert(self.integer_constant(), type)) if self.advance() == "case" else None
        self.expect(":")
        if value in seen or len(seen) == limits.CASES:
            reason = "this label already" if value in seen else f"more than {limits.CASES:,} labels"
            raise self.error(f"the switch has {reason}", at)
        seen.add(value)
        if value is None:
            section.is_default = True
        else:
            section.values.append(value)

    def _jump(self) -> tree.Statement:
        if not self._loops and (self.token == "continue" or not self._switches):
            raise self.error(f"{self.token} is outside any loop")
        self._jumps += 1
        jump = tree.Jump(self.advance())
        self.expect(";")
        return jump

    def _return(self) -> tree.Statement:
        if self._in_loop_header:
            raise self.error("return cannot stand in the test or the step of a loop")
        self._jumps += 1
        at, jump, result = self.index, tree.Jump(self.advance()), self.function.result
        if self.token != ";":
            jump.value = self._full_expression()
            if not (result is VOID is jump.value.type):
                jump.value = conversions.implicit(jump.value, result)
                self.note_flow(None, jump.value)
        elif result is not VOID:
            raise self.error(f"{self.function.name[:80]} must return {result}", at)
        self.expect(";")
        return jump
