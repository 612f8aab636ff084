"""Seeded random OpenCL C kernels in the manner of sorts and searches: counters, arrays, loops and jumps.

Their expressions are short, so that a counter reaches an index or leaves a loop as it is. That is where
drivers' register allocation and lane masks go wrong. An index stays in bounds as no kernel runs more than
`_STEPS` increments.
"""

import random

from tools.random_opencl import BYTES

_STEPS = 24
_ARRAYS = ("a", "a", "b", "small", "mine", "out")
_COUNTERS = ("i", "j", "k")
_VALUES = ("x", "y", "z")
_JUMPS = ("break;", "continue;")
_KERNEL = """uint pop(uint* from, int* at) {{ return from[(*at)--]; }}
int find(const uint* among, uint bits, int count) {{
  for (int n = 0; n < count; n++) if (!((among[n] ^ bits) & 3)) return n;
  return count;
}}
uint first_odd(global const uint* from, bool look) {{
  for (int n = 0; look; n++) {{ uint found = from[n]; if (found & 1 | n > 5) return found; }}
  return 0;
}}
kernel void run(global uint* out, global const uint* in) {{
uint id = get_global_id(0);
out += id * {words}, in += id * {words};
local uint shared[8 * 32];
local uint* mine = shared + 32 * get_local_id(0);
uint a[32], b[32], *p = a, x = in[0], y = in[1], z = id;
uchar small[32];
int i = 0, j = id & 3, k = 1, steps = 0;
for (int n = 0; n < 32; n++) a[n] = in[n] + n, b[n] = n, mine[n] = in[n + 32], small[n] = n ^ id;
{body}
for (int n = 0; n < 32; n++) vstore4((uint4)(a[n], b[n], mine[n], small[n]), n + 8, out);
vstore8((uint8)(i, j, k, steps, x, y, z, *p), 20, out);
}}
"""


class Generator:
    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._pick = self._random.choice
        self._rounds: list[str] = []  # the counters of the loops that are open

    def _element(self) -> str:
        return f"{self._pick(_ARRAYS)}[{self._pick([*_COUNTERS, *self._rounds, '3'])}]"

    def _operand(self) -> str:
        return self._pick([self._pick(_VALUES), self._element(), f"in[{self._pick(_COUNTERS)}]", "*p"])

    def _test(self) -> str:
        a, b = self._operand(), self._operand()
        i, j = self._random.sample([*_COUNTERS, *self._rounds], 2)
        return self._pick(
            [f"{a} < {b}", f"{a} & 1", f"{i} < {j}", f"{i} != {j} && {a} & 2", f"id >> {i} & 1"]
        )

    def _simple(self) -> str:
        (i, j), (x, y) = (self._random.sample(names, 2) for names in (_COUNTERS, _VALUES))
        array, step = self._pick(_ARRAYS), f"if (steps++ < {_STEPS})"
        return self._pick(
            [
                f"{x} = {self._operand()};",
                f"{x} += {self._operand()} * 3 + {i};",
                f"{self._element()} {self._pick(['=', '+=', '^='])} {self._operand()};",
                f"{{ uint t = {x}; {x} = {y}; {y} = t; }}",
                f"{{ int t = {i}; {i} = {j}; {j} = t; }}",
                f"{i} = {self._pick([j, f'({i} + {j}) / 2', f'{x} & 3', f'find(a, {x}, {j})'])};",
                f"{x} = first_odd(in + {i}, {self._pick(['true', 'id & 1'])});",
                f"{step} {i}++;",
                f"{step} {array}[{i}++] {self._pick(['=', '+='])} {x};",
                f"{step} {{ {x} = {array}[{i}]; {array}[{i}++] = {array}[{j}]; {array}[{j}] = {x}; }}",
                f"if ({i}) {x} = {self._pick([f'{array}[--{i}]', f'{array}[{i}--]', f'pop(b, &{i})'])};",
                f"p = {self._pick('ab')} + {i};",
                f"{step} *p++ += {x};",
                f"{x} = atomic_add({self._pick(['mine', 'out'])} + {i}, {y});",
            ]
        )

    def _block(self, depth: int, jumps: tuple[str, ...]) -> str:
        statements = [self._statement(depth - 1, jumps) for _ in range(self._random.randint(1, 4))]
        return "{\n" + "\n".join(statements) + "\n}"

    def _loop(self, depth: int) -> str:
        n, test = f"n{len(self._rounds)}", self._test()
        bound = self._pick(["2", "5", "(id & 3)", f"({self._operand()} & 3)"])
        stop, short = self._pick(["break", "go = 0"]), self._pick(["(id & 3)", "(x & 3)"])
        self._rounds.append(n)
        body, last = self._block(depth, _JUMPS), self._simple()
        self._rounds.pop()
        return self._pick(
            [
                f"for (int {n} = 0; {n} < {bound}; {n}++) {body}",
                f"for (int {n} = 0; {n} < 4 && ({test}); {n}++) {body}",
                f"for (int {n} = 0;; {n}++) {{ {last} if ({n} >= {bound}) break; {body} }}",
                f"{{ int {n} = 0; do {body} while (++{n} < {bound}); }}",
                f"{{ int go = 1, {n} = 0; while (go) {{ {last} if ({n}++ >= {bound}) {stop}; {body} }} }}",
                f"for (int {n} = 0, first = 1; first || {n} < {short}; first = 0, {n}++) {{ {last} }}",
            ]
        )

    def _statement(self, depth: int, jumps: tuple[str, ...]) -> str:
        kind = self._random.randrange(8 if depth > 0 else 4)
        if kind == 0 and jumps:
            return f"if ({self._test()}) {{ {self._simple()} {self._pick([*jumps * 4, 'return;'])} }}"
        if kind < 4:
            return self._simple()
        if kind == 4:
            otherwise = self._pick(["", f" else {self._block(depth, jumps)}"])
            return f"if ({self._test()}) {self._block(depth, jumps)}{otherwise}"
        if kind == 5:
            labels = self._random.sample(["case 0", "case 1", "case 2", "default"], 3)
            cases = (
                f"{label}: {self._block(depth - 1, jumps)}{self._pick([';', 'break;'])}" for label in labels
            )
            return f"switch ({self._operand()} & 3) {{ {' '.join(cases)} }}"
        return self._loop(depth)

    def program(self) -> str:
        return _KERNEL.format(words=BYTES // 4, body="\n".join(self._statement(2, ()) for _ in range(4)))
