"""Declarations of types, variables and functions."""

from abc import abstractmethod

from spvasm.errors import Unsupported
from spvasm.opencl import limits, overloads, tree
from spvasm.opencl.conversions import value_of
from spvasm.opencl.parse.declarators import Declarator
from spvasm.opencl.parse.initializers import InitializerParser
from spvasm.opencl.types import SAMPLER, VOID, Array, Image, Qualified, Record, same


class DeclarationParser(InitializerParser):
    @abstractmethod
    def until_brace(self) -> tree.Block:
        """The statements up to a closing brace, which is read too."""

    def program(self) -> None:
        while self.token:
            if not self.accept(";"):
                self.declaration(tree.Block([]))

    def declaration(self, block: tree.Block) -> None:
        """Read a declaration. One that takes effect at run time is added to `block`."""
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
        if isinstance(earlier, Qualified) and same(earlier.type, declared.type):
            declared = declared._replace(type=earlier.type)
        if declared != earlier:  # a typedef may be repeated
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
        start, function.body = self.index, self.until_brace()
        function.tokens = self.index - start
        self.close_scope()
        self.function = self.outside

    def _space(self, declarator: Declarator) -> str:
        """The address space of a variable."""
        _, at, declared, _, marks = declarator
        if "extern" in marks or isinstance(declared.type, Image):
            raise self.error("a variable cannot be extern or an image", at)
        outlives_kernel = self.function is self.outside or "static" in marks
        never_changes = declared.const or declared.type is SAMPLER
        if declared.space == "constant" or (outlives_kernel and never_changes and not declared.space):
            return "constant"
        if outlives_kernel and declared.space in ("", "global"):  # valid from OpenCL C 2.0 on
            self.blame = at
            raise Unsupported("a variable that outlives a kernel must be in the constant address space")
        if outlives_kernel or declared.space == "global":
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
            variable.assigned |= parts is None or variable.used  # `used` here means by its own initializer
            block.statements.append((at, tree.Declare(variable, parts)))
