"""Each pass over C-like sources offers the change that it is named for."""

from collections import Counter
from random import Random

import pytest

from vkrunner.triage.fuzz.palette import Palette
from vkrunner.triage.fuzz.program import RandomProgram
from vkrunner.triage.reduce.clike import (
    aggregates,
    brackets,
    constants,
    control_flow,
    directives,
    functions,
    numbers,
    operands,
    statements,
    unused,
    variables,
)
from vkrunner.triage.reduce.clike.source import Source
from vkrunner.triage.reduce.clike.syntax.tree import Kind

PASSES = [
    aggregates.aggregates,
    brackets.brackets,
    constants.constants,
    control_flow.control_flow,
    directives.directives,
    functions.inline_calls,
    functions.parameters,
    numbers.numbers,
    operands.operands,
    statements.statements,
    unused.unused,
    variables.drop_variables,
    variables.inline_variables,
    variables.merge_variables,
]


def offered(find, text):
    source = Source(text)
    chances = source.offer(find(source))
    return [" ".join(chances.take(slice(at, at + 1)).split()) for at in range(chances.count)]


def in_main(body):
    return f"void main() {{ {body} }}"


@pytest.mark.parametrize(
    ("find", "before", "after"),
    [
        (statements.statements, "a = 1; if (b) { c = 2; }", "a = 1;"),
        (statements.statements, "if (b) c = 2; else d = 3;", "if (b) c = 2;"),
        (
            statements.statements,
            "switch (a) { case 0: b(); break; default: c(); }",
            "switch (a) { default: c(); }",
        ),
        (control_flow.control_flow, "if (b) c = 2; else d = 3;", "d = 3;"),
        (control_flow.control_flow, "for (int i = 0; i < 3; i++) a += i;", "int i = 0; a += i;"),
        (control_flow.control_flow, "do a++; while (a < 3);", "a++;"),
        (
            control_flow.control_flow,
            "switch (a) { case 0: b(); case 1: c(); break; default: d(); }",
            "{ b(); c(); }",
        ),
        (constants.constants, "a[i] = b * (c + d);", "a[i] = b * (1);"),
        (constants.constants, "if (a < b) c();", "if (false) c();"),
        (operands.operands, "a = b * max(c + d, e);", "a = b * (c + d);"),
        (operands.operands, "a = uint(abs(b));", "a = b;"),
        (operands.operands, "a = (uint)b[2];", "a = b[2];"),
        (operands.operands, "a += b ? c : d;", "a += d;"),
        (operands.operands, "a = ivec2(b, c);", "a = ivec2(b);"),
        (unused.unused, "int a = 1, b = 2; c = b;", "int b = 2; c = b;"),
        (brackets.brackets, "if (a) { b = c; }", "if (a) b = c;"),
        (brackets.brackets, "return(a + b);", "return a + b;"),
        (numbers.numbers, "a = 0x10000u;", "a = 0x8000u;"),
        (directives.directives, "[[unroll]] for (;;) a();", "for (;;) a();"),
        (variables.drop_variables, "S s = t; s.m[i] = 2; a = s.n;", "a = 1;"),
        (variables.inline_variables, "int a = b + c; d = a * 2;", "d = (b + c) * 2;"),
        (variables.inline_variables, "a += b; c = a * 2;", "c = (a + (b)) * 2;"),
        (variables.inline_variables, "int a = 1; a = b; c = a + a;", "int a = b; c = a + a;"),
        (variables.merge_variables, "int a = 1; int b = 2; b += a;", "int a = 1; a += a;"),
        (aggregates.aggregates, "u16vec2 v = u16vec2(a, b); c = v.y;", "uint16_t v = b; c = v;"),
        (aggregates.aggregates, "int v[2] = {a, b}; c = v[i];", "int v = a; c = v;"),
    ],
)
def test_a_change_is_offered(find, before, after):
    assert in_main(after) in offered(find, in_main(before))


def test_a_parameter_goes_with_its_arguments():
    text = "int f(int a, int b) { return b; } void main() { x = f(1, 2) + f(3, 4); }"
    assert offered(functions.parameters, text) == [
        "int f(int b) { return b; } void main() { x = f(2) + f(4); }"
    ]


def test_an_inlined_function_keeps_its_variables_apart():
    text = "int f(inout int p, int x) { p += x; return x * 2; } void main() { int x = 1; y = f(z, x + 1); }"
    assert offered(functions.inline_calls, text) == [
        in_main("int x = 1; int x1 = x + 1; z += x1; y = (x1 * 2);")
    ]


def test_what_is_needed_is_not_offered_as_unused():
    text = """layout(local_size_x = 2) in; struct S { int n; }; buffer B { S words[]; };
        int f() { return 1; } void main() { words[0].n = f(); }"""
    assert offered(unused.unused, text) == []
    kernels = Source("kernel void a() {} kernel void b() {}", frozenset({"b"}))
    assert kernels.offer(unused.unused(kernels)).take(slice(None)) == "kernel void b() {\n}\n"


def test_the_layout_has_a_statement_on_each_line():
    text = "#version 450\r\nvoid main(){ /* note */ if(a){b();}else if(c)d();else for(;;)do{e();}while(f);}"
    assert Source(text).tidy().splitlines() == [
        "#version 450",
        "void main() {",
        "  if(a) {",
        "    b();",
        "  } else if(c) d();",
        "  else",
        "    for(;;)",
        "      do {",
        "        e();",
        "      } while(f);",
        "}",
    ]


@pytest.mark.parametrize("seed", range(5))
def test_a_random_program_is_understood_and_keeps_its_tokens(seed):
    random = Random(seed)
    source = Source(RandomProgram(random, Palette(random, {"shaderInt8", "shaderInt64"}, Counter())).source)
    assert Source(source.tidy()).tokens.words == source.tokens.words
    others = {source.text(node).strip() for node in source.unit.all(Kind.OTHER)}
    assert {text for text in others if not text.startswith("#")} <= {"break;", "continue;"}


def test_no_text_makes_a_pass_raise():
    random = Random(0)
    keywords = "if else for do while switch case return int struct"
    words = [*keywords.split(), *"(};;;,=abf1:?+.", "#x\n"]

    def jumble(depth):
        parts = random.choices(words, k=random.randrange(5))
        for opening, closing in random.choices(["()", "()", "{}", "[]"], k=depth):
            parts.insert(random.randint(0, len(parts)), f"{opening} {jumble(depth - 1)} {closing}")
        return " ".join(parts)

    for _ in range(150):
        soup = jumble(random.randrange(3))
        for text in (soup, f"int f(int a) {{ {soup} }} void main() {{ f(1); }}"):
            for find in PASSES:
                offered(find, text)
