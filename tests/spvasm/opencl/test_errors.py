import random
import re
from pathlib import Path

import pytest

import spvasm
from spvasm import opencl

SAMPLE = Path(__file__).with_name("sample.cl").read_text()
OVERLOAD = "__attribute__((overloadable))"


def refusal(source, **options):
    with pytest.raises(spvasm.Error) as caught:
        opencl.compile(source, **options)
    return caught.value


# The @ marks where the error must point.
@pytest.mark.parametrize(
    ("before", "body", "message"),
    [
        ("", "out[0] = @cuont;", "unknown name cuont; did you mean count?"),
        ("#pragma pack(3)@\n", "", "#pragma pack takes (N)"),
        ("", "@flaot x;", "unknown type flaot; did you mean float?"),
        ("", "*out = @get_global_idd(0);", "did you mean get_global_id?"),
        ("", "*out = 1 @}", "expected ;, not '}'"),
        ("", "*out = @99999999999999999999;", "64 bits at most"),
        ("", "@goto end; end: ;", "goto cannot be expressed"),
        ("", "switch (count) { case 0: if (count) { @case 1: ; } }", "outside any if or loop"),
        ("", "switch (count) { case 1: @case 3 - 2: ; }", "this label already"),
        ("", "@continue;", "outside any loop"),
        ("int f(int x) { return x ? @f(x - 1) : 0; }", "f(1);", "f is recursive"),
        ("int f(int);", "@f(1);", "never defined"),
        ("int f(int x) { return x; } int @f(float x);", "", "give it __attribute__((overloadable))"),
        (f"{OVERLOAD} int f(int); {OVERLOAD} float @f(int);", "", "was declared to return int"),
        (f"{OVERLOAD} int f(uint); {OVERLOAD} int f(float);", "@f(count);", "f(int) is ambiguous"),
        (
            f"{OVERLOAD} int f(int2); {OVERLOAD} int f(int);",
            "@f((int4)1);",
            "no overload fits the call f(int4)",
        ),
        ("constant int c = (@{ 1; });", "", "must stand in a function"),
        ("", "for (;;) while (({ @break; 1; })) ;", "outside any loop"),
        ("", "for (;; ({ @return; })) ;", "the test or the step of a loop"),
        ("", '@printf("%d %d", 1);', "no argument for %d"),
        ("", '@printf("%f", count);', "%f cannot print a value of type int"),
        ("", '@printf("%v4hld", (int2)1);', "%v4hld cannot print a value of type int2"),
        ("", '@printf("%y");', "no conversion '%y'"),
        ("", '@printf(count ? "a" : "b");', "must be a string literal"),
        ("", "@work_group_reduce_add((int2)1);", "not available for int2"),
        ("int (*@f)(int);", "", "no pointers to functions"),
        ("struct S { int a @: 3; };", "", "no bit-fields"),
        ("int @x = 1;", "", "constant address space"),
        ("void f(void) { local int @x; }", "", "only a kernel"),
        ("", "int a[@count];", "expected a constant integer"),
        ("", "int a[2] = {1, 2, @3};", "too many values"),
        ("", "constant int @c[1] = {count}; *out = *c;", "is not constant"),
        ("", "local int* p = @out;", "cannot convert global int* to local int*"),
        ("", "float4 f = @(int4)1;", "use convert_float4"),
        ("", "int4 v = 1; v = v @* 1.5f;", "cannot mix int4 and float"),
        ("", "int4 v = @(int4)(1, 2);", "takes 4 components, not 2"),
        ("", "int2 v; v.@z = 1;", "int2 has no components z"),
        ("", "int2 v; v.xx @= 1;", "a component twice"),
        ("", "const int c = 1; c @+= 1;", "cannot assign to a constant"),
        ("", "+count @= 1;", "cannot assign to this"),
        ("", "*out = 1.5f @% 2;", "needs integers"),
        ("", "int x; @atomic_inc(&x);", "global or local memory"),
        ("", "*out = @clz(1.0f);", "clz is not available for float"),
        ("", "*out = @as_int((short)1);", "needs 4 bytes"),
        ("", "*out = @min(1);", "takes 2 arguments, not 1"),
        ("", "*out = @_magnitude(1.0f);", "unknown function"),
        ("kernel void j(int* @p) {}", "", "global, constant or local"),
        ("kernel void j(image2d_t a) { @write_imagef(a, (int2)0, 0); }", "", "needs a write_only image"),
        ("kernel void j(image1d_t a, image1d_t b, int c) { @read_imagef(c ? a : b, 0); }", "", "at run time"),
        ("", "local long x; atom_inc(&x); @atomic_inc((local int*)&x);", "both 32- and 64-bit atomics"),
        ("", "int @a[1 << 20];", "255 KiB at most"),
        ("struct S { int a[9000]; };", "struct S a, b = @a;", "larger than 32 KiB"),
        ("#define HALF(x) (x / two)", "*out = @HALF(1);", "unknown name two"),
    ],
)
def test_errors_have_a_place_and_a_reason(before, body, message):
    marked = f"{before}\nkernel void k(global int* out, int count) {{\n\t{body}\n}}"
    lines = marked.partition("@")[0].split("\n")
    error = refusal(marked.replace("@", ""))
    assert message in error.message
    assert (error.line, error.column) == (len(lines), len(lines[-1]) + 1)


def kernel(body):
    return f"kernel void k(global int* out, int x) {{ {body} }}"


def chain(count, calls):
    helpers = (f"int f{n + 1}(int x) {{ return {' + '.join([f'f{n}(x)'] * calls)}; }}" for n in range(count))
    return "int f0(int x) { return x; }" + "".join(helpers) + kernel(f"*out = f{count}(x);")


NESTED = {
    "parentheses": lambda n: kernel(f"*out = {'(' * n}x{')' * n};"),
    "sum": lambda n: kernel(f"*out = x{' + x' * n};"),
    "negation": lambda n: kernel(f"*out = {'- ' * n}x;"),
    "calls": lambda n: kernel(f"*out = {'abs(' * n}x{')' * n};"),
    "choices": lambda n: kernel(f"*out = {'x ? out[1] : ' * n}x;"),
    "blocks": lambda n: kernel("{" * n + "}" * n),
    "else if": lambda n: kernel("if (x--) *out = 1; else " * n + ";"),
    "declarator": lambda n: kernel(f"int {'*' * n}p;"),
}


@pytest.mark.parametrize("kind", NESTED)
def test_nesting(kind):
    assert opencl.compile(NESTED[kind](480)).binary
    error = refusal(NESTED[kind](20_000))
    assert "nests more than 500 deep" in error.message and error.line == 1


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (chain(60, 2), "more than 1,000,000 instructions"),
        (chain(300, 1), "calls nest more than 100 deep"),
        (kernel("{ int a[60000] = {0}; *out = a[x]; }" * 100), "8 MiB in all"),
        (kernel(";" * 1_000_001), "more than 1,000,000 tokens"),
        ("typedef int T[1 << 20][1 << 20];", "1 GiB at most"),
        ("struct { " * 70 + "int a;" + "} s;" * 70, "nests more than 64 deep"),
        ("struct { " * 9000, "nests more than 500 deep"),
        ("int " + "a" * 2000, "1024 characters"),
        (kernel(f'"{"a" * 2_000_000}";'), "more than 1,000,000 tokens"),
        ("", "has no kernel"),
        ("\0\xff\udc80", "expected a type"),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_limits(source, message):
    assert message in refusal(source).message


def test_options():
    assert "did you mean -pod-ubo?" in refusal(kernel(""), options=["-pod-ub"]).message
    assert "must be one of CL1.0" in refusal(kernel(""), options=["-cl-std=CL9"]).message
    assert "a version of SPIR-V" in refusal(kernel(""), options=["-spv-version=2.0"]).message
    assert "no kernel j" in refusal(kernel(""), kernel="j").message


def test_a_file_as_editors_save_it():
    saved = "\ufeff" + SAMPLE.replace("  ", "\t").replace("\n", " \r\n\r\n")
    assert opencl.compile(saved).binary == opencl.compile(SAMPLE).binary


def test_damaged_programs_raise_only_our_error():
    words, generator, compiled = re.findall(r"\w+|\n|\S", SAMPLE), random.Random(7), 0
    spaced = re.findall(r"\w+\s*|\S\s*", SAMPLE)
    for _ in range(600):
        damaged, at = list(spaced), generator.randrange(len(spaced))
        damaged[at : at + generator.choice([0, 1, 1, 2, 999])] = [generator.choice(words) + " "]
        try:
            compiled += bool(opencl.compile("".join(damaged)).binary)
        except spvasm.Error as error:
            assert error.line is not None
    assert 10 < compiled < 300
