"""Statements. This is the top layer of the parser."""

from collections.abc import Iterator
from contextlib import contextmanager

from spvasm.opencl import conversions, fold, limits, tree
from spvasm.opencl.conversions import truth, value_of
from spvasm.opencl.parse.declarations import DeclarationParser
from spvasm.opencl.types import VOID, Number
from spvasm.preprocess import Preprocessed


class Parser(DeclarationParser):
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

    def until_brace(self) -> tree.Block:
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
            self.declaration(block)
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
        block = self.until_brace()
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
