"""Seeded random OpenCL C kernels whose results the language defines to the bit.

To keep them defined:
- signed arithmetic that could overflow is done in unsigned types;
- no divisor is 0 or -1;
- a float that is very small or very large is replaced (`_tame`);
- an expression has a side effect only where the order of evaluation is fixed.
"""

import random
from collections.abc import Callable
from typing import NamedTuple

ITEMS = 32  # invocations
# Each invocation reads this many bytes and writes as many. Every variable takes 128 of them, and the last 256
# are memory that the kernel indexes.
BYTES = 4096
BITS = {"char": 8, "uchar": 8, "short": 16, "ushort": 16, "int": 32, "uint": 32, "long": 64, "ulong": 64}
BITS |= {"float": 32, "double": 64}
_ROUNDINGS = ("", "_rte", "_rtz", "_rtp", "_rtn")
# Built-in functions, by their number of arguments.
_INTEGER_FUNCTIONS = {
    1: "clz popcount",
    2: "min max hadd rhadd add_sat sub_sat mul_hi rotate",
    3: "mad_sat bitselect",
}
_FLOAT_FUNCTIONS = {
    1: "floor ceil trunc rint round fabs sign logb",
    2: "fmin fmax copysign fdim step maxmag",
    3: "fma",
}
_IN_RANGE = "fabs(x) > 0x1p-12f && fabs(x) < 0x1p40f"
_PRELUDE = """#pragma OPENCL FP_CONTRACT OFF
typedef struct { char c; int i; short s[3]; uchar4 v; } Record;
typedef struct __attribute__((packed)) { uchar c; uint i; short s; } Packed;
typedef union { uint words[4]; ushort halves[8]; char bytes[16]; } Union;
constant Record table[2] = {{-5, 70000, {1, -2, 3}, (uchar4)(9, 8, 7, 200)}, {.s[1] = 44, 45}};
"""
# Integer objects in memory; each # becomes an index.
_PLACES = (
    *("record.c", "record.i", "record.s[# % 3]", "record.v.z", "packed.i", "packed.s"),
    *("both.words[# & 3]", "both.halves[# & 7]", "both.bytes[# & 15]", "*cursor", "cursor[1]"),
    *("bytes[# & 255]", "((global short*)bytes)[# & 127]", "((global Packed*)bytes)[# & 31].i"),
    *("mine[# & 15]", "((local uchar*)mine)[# & 63]"),
)


class Type(NamedTuple):
    scalar: str
    width: int = 1

    def __str__(self) -> str:
        return self.scalar + (str(self.width) if self.width > 1 else "")

    @property
    def real(self) -> bool:
        return self.scalar in ("float", "double")

    def integer(self, signed: bool) -> "Type":
        name = {8: "char", 16: "short", 32: "int", 64: "long"}[BITS[self.scalar]]
        return Type(name if signed else f"u{name}", self.width)


UINT = Type("uint")


class Generator:
    def __init__(self, seed: int, wide: bool) -> None:
        self._random = random.Random(seed)
        self._scalars = [name for name, bits in BITS.items() if wide or bits < 64]
        self._helpers: list[tuple[str, Type, Type]] = []
        self._tamed: set[Type] = set()
        self._loops = 0
        self._in_kernel = False
        self.variables: dict[str, Type] = {}

    def _type(self) -> Type:
        return Type(self._random.choice(self._scalars), self._random.choice([1] * 8 + [2, 3, 4, 4, 8, 16]))

    def _any(self, *makers: Callable[[], str]) -> str:
        return self._random.choice(makers)()

    def _word(self, words: str) -> str:
        return self._random.choice(words.split())

    def _tame(self, type: Type, text: str) -> str:
        if type.real:
            self._tamed.add(type)
        return f"tame_{type}({text})" if type.real else f"({type})({text})"

    def _literal(self, type: Type) -> str:
        if type.real:
            return f"({type.scalar})({self._random.randint(-4000, 4000) / 8 or 1}f)"
        bits = BITS[type.scalar]
        value = self._random.choice(
            [0, 1, 2, 7, -1, 1 << bits - 1, (1 << bits - 1) - 1, self._random.getrandbits(bits)]
        )
        return f"({type.scalar}){value % (1 << bits):#x}"

    def _lanes(self, lanes: list[int]) -> str:
        return ".s" + "".join(f"{lane:x}" for lane in lanes)

    def _converted(self, text: str, source: Type, type: Type) -> str:
        if source.width > 1:
            text = f"({text}){self._lanes(self._random.choices(range(source.width), k=type.width))}"
        elif type.width > 1:
            text = f"({source._replace(width=type.width)})({text})"
        saturated = "_sat" if not type.real and (source.real or self._random.random() < 0.3) else ""
        rounding = self._random.choice(_ROUNDINGS) if source.real or type.real else ""
        return self._tame(type, f"convert_{type}{saturated}{rounding}({text})")

    def _place(self, depth: int) -> str:
        return self._random.choice(_PLACES).replace("#", self.expression(UINT, depth))

    def _test(self, depth: int) -> str:
        a, b = (self._type()._replace(width=1) for _ in range(2))
        vector = self._type().integer(True)
        return self._any(
            lambda: (
                f"({self.expression(a, depth)} {self._word('< <= > >= == !=')} {self.expression(b, depth)})"
            ),
            lambda: f"({self.expression(UINT, depth)} & {self._word('1 2 6 16')})",
            lambda: f"({self._test(depth - 1)} {self._word('&& ||')} !{self.expression(a, depth)})",
            lambda: f"{self._word('any all')}({self.expression(vector, depth)})",
        )

    def expression(self, type: Type, depth: int) -> str:
        if depth <= 0:
            name, source = self._random.choice(list(self.variables.items()))
            if self._random.random() < 0.2:
                return f"({type})({self._literal(type)})"
            return name if source == type else self._converted(name, source, type)

        def operand(of: Type = type) -> str:
            return self.expression(of, depth - self._random.randint(1, 2))

        def function() -> str:
            arity, names = self._random.choice(
                list((_FLOAT_FUNCTIONS if type.real else _INTEGER_FUNCTIONS).items())
            )
            return f"{self._word(names)}({', '.join(operand() for _ in range(arity))})"

        def helper() -> str:
            name, result, parameter = self._random.choice(self._helpers)
            return self._converted(f"{name}({operand(parameter)}, {operand(UINT)})", result, type)

        other, mask = self._type(), type.integer(self._random.random() < 0.5)
        makers = [
            function,
            lambda: self._converted(operand(other), other, type),
            lambda: f"{self._test(depth - 2)} ? {operand()} : {operand()}",
            lambda: f"select({operand()}, {operand()}, {operand(mask)})",
            lambda: f"convert_{type}({operand()} {self._word('< >= == != && ||')} {operand()})",
            *[lambda: self._arithmetic(type, operand)] * 4,
            *[helper] * bool(self._helpers),
        ]
        if self._in_kernel:
            makers.append(
                lambda: (
                    f"({type.scalar}){self._any(lambda: self._place(0), lambda: 'table[id & 1].s[id % 3]')}"
                )
            )
        if type.width in (4, 8, 16):
            part = type._replace(width=type.width // 2)
            makers.append(lambda: f"({type})({operand(part)}, ({operand()}).{self._word('lo hi even odd')})")
            makers.append(lambda: f"shuffle({operand(part)}, {operand(type.integer(False))})")
        return self._tame(type, self._any(*makers))

    def _arithmetic(self, type: Type, operand: Callable[[Type], str]) -> str:
        a, b, bits = operand(type), operand(type), type.integer(False)
        if type.real:
            return self._random.choice([f"{a} + {b}", f"{a} - {b}", f"{a} * {b}", f"-{a}"])
        working = UINT if type.width == 1 and BITS[type.scalar] < 32 else bits
        divisor = f"(({b} & ({type})63) {self._word('+ -')} ({type})({self._word('65 100')}))"
        other = (
            self._type().integer(self._random.random() < 0.5)._replace(width=1) if type.width == 1 else type
        )
        return self._any(
            lambda: f"convert_{type}(convert_{working}({a}) {self._word('+ - * <<')} convert_{working}({b}))",
            lambda: f"{a} {self._word('& | ^ >>')} {operand(other)}",
            lambda: f"{a} {self._word('/ %')} {divisor}",
            lambda: f"~{a}",
            lambda: f"as_{type}(abs_diff(({type})({a} >> 1), ({type})({b} >> 1)))",  # PoCL overflows
            lambda: f"convert_{type}(!{a})",
        )

    def _assignment(self) -> str:
        name, type = self._random.choice(list(self.variables.items()))
        if type.width > 1 and self._random.random() < 0.4:
            count = self._random.choice([count for count in (1, 2, 3, 4) if count <= type.width])
            name, type = (
                name + self._lanes(self._random.sample(range(type.width), count)),
                type._replace(width=count),
            )
        if type.scalar in ("uint", "ulong", "uchar") and self._random.random() < 0.15:
            return self._random.choice([f"{name}++", f"--{name}"])
        operators = (
            "="
            if type.real
            else "= = ^= += -= >>= <<="
            if type.scalar in ("uint", "ulong", "uchar")
            else "= = ^="
        )
        return f"{name} {self._word(operators)} {self.expression(type, 3)}"

    def _block(self, depth: int, jumps: str) -> str:
        return (
            "{\n"
            + "".join(self._statement(depth - 1, jumps) + "\n" for _ in range(self._random.randint(1, 3)))
            + "}"
        )

    def _loop(self, depth: int, jumps: str) -> str:
        self._loops += 1
        n, bound, body = (
            f"n{self._loops}",
            f"({self.expression(UINT, 1)} & 3)",
            self._block(depth, f"{jumps} break; continue;"),
        )
        return self._random.choice(
            [
                f"for (uint {n} = 0; {n} < {bound}; {n}++) {body}",
                f"{{ int {n} = 0; while ({n}++ < 3 && {self._test(1)}) {body} }}",
                f"for (uint {n} = 0;;) {{ {self._assignment()}; if ({n}++ >= {bound}) break; {body} }}",
                f"for (uint {n} = 0; {self._assignment()}, {n} < {bound}; {n}++) {body}",
                f"{{ uint {n} = 0; do {body} while (++{n} < {bound}); }}",
            ]
        )

    def _switch(self, depth: int, jumps: str) -> str:
        labels = self._random.sample(
            ["default", *(f"case {n}" for n in range(-2, 4))], self._random.randint(1, 6)
        )
        sections = (
            f"{label}: "
            + self._any(
                lambda: "", *[lambda: self._block(depth, f"{jumps} break;") + self._word("; break;")] * 3
            )
            for label in labels
        )
        type = self._type().integer(True)._replace(width=1)
        return f"switch (({self.expression(type, 1)} & 7) - 3) {{\n" + "\n".join(sections) + ";\n}"

    def _memory(self) -> str:
        return self._any(
            *[lambda: f"{self._place(1)} {self._word('= ^= |=')} {self.expression(UINT, 2)};"] * 4,
            lambda: f"cursor = {self._test(1)} ? spare + 2 : {self._word('spare spare+1 cursor')};",
            lambda: f"swap(cursor, {self._word('spare spare+3 (uint*)&record.i')});",
            lambda: f"record = {self._test(1)} ? table[id & 1] : flipped(record);",
            lambda: (
                f"vstore4({self.expression(Type('uchar', 4), 1)}, id & 7, bytes + {self._word('0 1 2 3')});"
            ),
        )

    def _statement(self, depth: int, jumps: str) -> str:
        makers: list[Callable[[], str]] = [lambda: f"{self._assignment()};"] * 4
        makers.append(lambda: f"{self._test(1)} {self._word('&& ||')} ({self._assignment()}, 1);")
        makers += [self._memory] * 3 * self._in_kernel
        if jumps:
            makers.append(lambda: self._random.choice(["", f"if ({self._test(1)}) "]) + self._word(jumps))
        if depth > 0:
            makers.append(
                lambda: f"if ({self._test(2)}) {self._block(depth, jumps)} else {self._block(depth, jumps)}"
            )
            makers += [lambda: self._loop(depth, jumps), lambda: self._switch(depth, jumps)]
        return self._any(*makers)

    def _helper(self, name: str) -> str:
        result, parameter = self._type(), self._type()
        self.variables = {"a": parameter, "b": UINT}
        start = self.expression(result, 1)
        self.variables["c"] = result
        body = self._block(2, "return(c);")
        self._helpers.append((name, result, parameter))
        return f"{result} {name}({parameter} a, uint b) {{\n{result} c = {start};\n{body}\nreturn c;\n}}\n"

    def program(self) -> str:
        """Afterwards `variables` holds what the kernel writes, in order."""
        helpers = "".join(self._helper(f"helper{n}") for n in range(self._random.randint(0, 2)))
        self.variables = {f"v{n}": self._type() for n in range(8)}
        self._in_kernel, reads, writes = True, "", ""
        for slot, (name, type) in enumerate(self.variables.items()):
            source = type.integer(True) if type.real else type
            value = f"*(global const {source}*)(in + {128 * slot})"
            if type.real:
                value = self._tame(type, f"convert_{type}({value} >> (id & 15)) / 64")
            reads += f"{type} {name} = {value};\n"
            count = type.width
            store = f"vstore{count}({name}, 0, #);" if count > 1 else f"*# = {name};"
            writes += store.replace("#", f"(global {type.scalar}*)(out + {128 * slot})") + "\n"
        body = "".join(self._statement(2, "") + "\n" for _ in range(8))
        tamers = "".join(
            f"{type} tame_{type}({type} x) {{ return {_IN_RANGE} ? x : ({type})(1.5f); }}\n"
            for type in sorted(self._tamed)
        )
        return _PRELUDE + tamers + helpers + _KERNEL.format(reads=reads, body=body, writes=writes, size=BYTES)


_KERNEL = """void swap(uint* a, uint* b) {{ uint kept = *a; *a = *b; *b = kept; }}
Record flipped(Record r) {{ r.s[0] = ~r.s[2]; r.v = r.v.wzyx; return r; }}
kernel void run(global uchar* out, global const uchar* in) {{
uint id = get_global_id(0);
out += id * {size}, in += id * {size};
global uchar* bytes = out + {size} - 256;
local uint shared[8 * 16];
local uint* mine = shared + 16 * get_local_id(0);
for (int n = 0; n < 16; n++) mine[n] = n * id;
uint spare[4] = {{1, id, 3}}, *cursor = spare;
Record record = table[id & 1];
Packed packed = {{1, id, -3}};
Union both = {{{{id, 0x80818283}}}};
{reads}{body}{writes}
global uint* rest = (global uint*)(out + 2048);
for (int n = 0; n < 16; n++) *rest++ = mine[n];
for (int n = 0; n < 4; n++) *rest++ = both.words[n], *rest++ = spare[n];
vstore4((uint4)(record.c, record.i, record.s[0], record.s[1]), 0, rest);
vstore4((uint4)(record.s[2], as_uint(record.v), packed.i, packed.s), 1, rest);
}}
"""
