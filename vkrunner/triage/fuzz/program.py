"""A whole random program in GLSL, with what a case needs to know to run it."""

import re
from random import Random

from vkrunner.triage.fuzz.expressions import INPUT_WORDS, Expressions, Variable
from vkrunner.triage.fuzz.palette import Palette
from vkrunner.triage.fuzz.statements import OWN_WORDS, Function, Place, Statements, as_word
from vkrunner.triage.fuzz.types import INT, WORD, Array, Struct, Type, Value, edge_bits, leaves

# Each buffer's binding is its place here.
BUFFERS = {
    "src": "readonly buffer Src { uint src[]; };",
    "dst": "buffer Dst { uint dst[]; };",
    "totals": "buffer Totals { uint totals[]; };",
    "reals": "buffer Reals { float reals[]; };",
    "work": "buffer Work { $type work[]; };",
    "table": f"uniform Table {{ uvec4 table[{INPUT_WORDS // 4}]; }};",
}
# A program has the extension if it has the pattern.
_EXTENSIONS = {
    "GL_EXT_shader_explicit_arithmetic_types": r"\d_t\b|[uif]\d+vec|pack(8|16|32|64)|\du?l\b",
    "GL_KHR_shader_subgroup_basic": r"subgroupElect|gl_Subgroup",
    "GL_KHR_shader_subgroup_vote": r"subgroupAny|subgroupAll",
    "GL_KHR_shader_subgroup_ballot": r"subgroupBallot|subgroupBroadcast",
    "GL_KHR_shader_subgroup_arithmetic": r"subgroup(\w+clusive|Add|Min|Max|And|Or|Xor)",
    "GL_KHR_shader_subgroup_shuffle": r"subgroupShuffle",
    "GL_KHR_shader_subgroup_shuffle_relative": r"subgroupShuffleUp",
    "GL_KHR_shader_subgroup_clustered": r"subgroupClustered",
    "GL_EXT_shader_subgroup_extended_types_int8": r"(int8_t|8vec\d) mine",
    "GL_EXT_shader_subgroup_extended_types_int16": r"(int16_t|16vec\d) mine",
    "GL_EXT_shader_subgroup_extended_types_int64": r"(int64_t|64vec\d) mine",
}
_SPECIALIZED = ("$a + $a", "$a * $a", "$a ^ ~$a", "-$a", "$a / $divisor", "$a >> $shift", "$a < $a ? $a : $k")
_MOST_PARTS = 6  # scalars and vectors in an array or struct
_WIDEST_VALUE = 32  # bytes of a dvec4
_SIZE = 1600  # characters of `main` at which no further statement begins


class RandomProgram:
    def __init__(self, random: Random, palette: Palette) -> None:
        self._random, self._palette = random, palette
        self._expressions = Expressions(random, palette)
        self._statements = Statements(random, palette, self._expressions)
        self._globals: list[str] = []
        self._setup: list[str] = []  # the first statements of `main`
        self._work_type: Type = WORD
        self.local_size = random.choice((1, 2, 4, 7, 8, 12, 16, 16))
        self._rows = 2 if self.local_size % 2 == 0 and palette.has("local_size_y", likelihood=0.2) else 1
        self.groups = random.choice((1, 1, 2))
        self.inputs = [edge_bits(random, 32) for _ in range(INPUT_WORDS)]
        self.specialization: dict[int, int] = {}

        self._expressions.variables.append(Variable("id", WORD, writable=False))
        self._add_aggregates()
        if palette.has("constant_id", likelihood=0.3):
            self._add_specialization()
        self._add_memory()
        function_count = random.randint(1, 2)
        functions = [self._function() for _ in range(function_count)] if palette.has("call") else []
        self.source = self._assembled("\n".join([*functions, self._main()]))

    @property
    def work_size(self) -> int:
        """Enough bytes for the buffer `work`, in any layout."""
        return self.groups * self.local_size * 2 * _WIDEST_VALUE * len(list(leaves("", self._work_type)))

    def _add_aggregates(self) -> None:
        random, statements = self._random, self._statements
        for _ in range(2):
            if self._palette.has("arrays"):
                statements.aggregates.append(Array(statements.any_type(), random.randint(2, 4)))
            if self._palette.has("struct"):
                members = {name: statements.any_type() for name in "abc"[: random.randint(1, 3)]}
                struct = Struct(statements.name("S"), members)
                statements.aggregates.append(struct)
                declared = " ".join(f"{type_} {name};" for name, type_ in members.items())
                self._globals.append(f"struct {struct} {{ {declared} }};")
            statements.aggregates = [
                each for each in statements.aggregates if len(list(leaves("", each))) <= _MOST_PARTS
            ]

    def _add_specialization(self) -> None:
        type_, names = self._random.choice((WORD, Value(INT))), []
        for number in range(2):
            names.append(self._statements.name("K"))
            default = self._expressions.constant(type_)
            self._globals.append(f"layout(constant_id = {number}) const {type_} {names[-1]} = {default};")
            if self._random.random() < 0.7:
                self.specialization[number] = edge_bits(self._random, 32)
        for form in self._random.sample(_SPECIALIZED, 2):
            form = re.sub(r"\$a", lambda _: self._random.choice(names), form)
            names.append(self._statements.name("K"))
            self._globals.append(f"const {type_} {names[-1]} = {self._expressions.fill(form, type_, 0)};")
        # Read through variables, or glslang would make specialization constants with any opcode.
        for name in names[-3:]:
            self._globals.append(f"{type_} {name.lower()} = {name};")
            self._expressions.variables.append(Variable(name.lower(), type_, writable=False))

    def _add_memory(self) -> None:
        """Variables of each invocation that live outside functions."""
        palette, statements, size = self._palette, self._statements, self.local_size
        if palette.has("private", likelihood=0.3):
            type_ = statements.any_type()
            self._globals.append(f"{type_} kept;")
            self._add_variable("kept", type_)
        if palette.has("cells", likelihood=0.3):
            type_ = statements.any_type()
            self._globals.append(f"shared {type_} cells[{size}];")
            self._add_variable("cells[gl_LocalInvocationIndex]", type_)
        type_ = statements.any_type()
        can_store = all(palette.supports(leaf.scalar.storage_feature) for _, leaf in leaves("", type_))
        if palette.has("work", likelihood=0.3) and can_store:
            self._work_type = type_
            self._add_variable("work[id]", type_)
        if palette.has("tile"):
            self._globals.append(f"shared uint tile[{size * OWN_WORDS}];")
            for word in range(OWN_WORDS):
                self._setup.append(f"tile[gl_LocalInvocationIndex * {OWN_WORDS}u + {word}u] = id + {word}u;")
        if palette.has("const", likelihood=0.3):
            element, length = self._expressions.any_type(), self._random.randint(2, 9)
            values = ", ".join(self._expressions.constant(element) for _ in range(length))
            self._globals.append(f"const {element} constants[] = {{{values}}};")
            self._expressions.variables.append(
                Variable(f"constants[id % {length}u]", element, writable=False)
            )
        if palette.has("barrier", likelihood=0.3):
            self._globals.append(f"shared uint mail[{size}];")

    def _add_variable(self, text: str, type_: Type) -> None:
        self._setup.append(f"{text} = {self._expressions.whole(type_, self._expressions.input)};")
        self._expressions.variables.append(Variable(text, type_))

    def _body(self, place: Place, size: int) -> list[str]:
        lines = [self._statements.output(place)]
        while sum(map(len, lines)) < size:
            is_exchange = not place.result and self._palette.has("barrier") and self._random.random() < 0.2
            lines.append(self._exchange() if is_exchange else self._statements.statement(place))
        return lines

    def _exchange(self) -> str:
        """Each invocation reads a word of another. All reach it, since it is in no construct of `main`."""
        sent, name = self._expressions.value(WORD, 1), self._statements.name("v")
        received = f"mail[{self._expressions.index(self.local_size)}]"
        self._expressions.variables.append(Variable(name, WORD))
        return f"mail[gl_LocalInvocationIndex] = {sent}; barrier(); uint {name} = {received}; barrier();"

    def _function(self) -> str:
        random, statements, variables = self._random, self._statements, self._expressions.variables
        parameters = [
            (random.choice(("", "inout ")), statements.any_type()) for _ in range(random.randint(1, 3))
        ]
        function = Function(statements.name("f"), statements.any_type(), parameters)
        outer = len(variables)
        variables += [Variable(statements.name("p"), type_) for _, type_ in parameters]
        declared = [
            f"{qualifier}{type_} {v.text}"
            for (qualifier, type_), v in zip(parameters, variables[outer:], strict=True)
        ]
        lines = self._body(Place(function.result, nesting=1), _SIZE // 4)
        result = self._expressions.whole(function.result, lambda leaf: self._expressions.value(leaf, 1))
        del variables[outer:]
        statements.functions.append(function)
        head = f"{function.result} {function.name}({', '.join(declared)}, uint id)"
        return f"{head} {{ {' '.join(lines)} return {result}; }}"

    def _main(self) -> str:
        expressions = self._expressions
        in_rows = f"gl_WorkGroupID.x * {self.local_size}u + gl_LocalInvocationIndex"
        lines = [f"uint id = {in_rows if self._rows > 1 else 'gl_GlobalInvocationID.x'};", *self._setup]
        for type_ in (WORD, *expressions.types[:2], *self._statements.aggregates[-1:]):
            name = self._statements.name("v")
            lines.append(f"{type_} {name} = {expressions.whole(type_, expressions.input)};")
            expressions.variables.append(Variable(name, type_))
        lines += self._body(Place(), _SIZE)
        results = [
            leaf for each in expressions.variables if each.writable for leaf in leaves(each.text, each.type)
        ]
        if self._palette.has("tile"):
            results += [
                (f"tile[gl_LocalInvocationIndex * {OWN_WORDS}u + {word}u]", WORD) for word in range(2)
            ]
        for number, result in enumerate(results):
            lines.append(f"dst[id * {OWN_WORDS}u + {number % OWN_WORDS}u] += {as_word(*result)};")
        return f"void main() {{ {' '.join(lines)} }}"

    def _assembled(self, code: str) -> str:
        self.buffers = {name: binding for binding, name in enumerate(BUFFERS) if f"{name}[" in code}
        blocks = [f"layout(binding = {binding}) {BUFFERS[name]}" for name, binding in self.buffers.items()]
        self.has_push_constants = "pushed[" in code
        if self.has_push_constants:
            blocks.append(f"layout(push_constant) uniform Push {{ uint pushed[{INPUT_WORDS}]; }};")
        rows = f", local_size_y = {self._rows}" if self._rows > 1 else ""
        size = f"layout(local_size_x = {self.local_size // self._rows}{rows}) in;"
        text = "\n".join([size, *self._globals, *blocks, code])
        text = text.replace("$type", str(self._work_type))
        extensions = [
            f"#extension {name} : require\n" for name, use in _EXTENSIONS.items() if re.search(use, text)
        ]
        return f"#version 450\n{''.join(extensions)}{text}\n"
