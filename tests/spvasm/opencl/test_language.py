"""Each row is what stands before a kernel, its body, and what the body gives to PUT.

`one` and `zero` are arguments, so that the driver does the work and not the constant folder.
"""

import numpy as np
import pytest

ROWS = {
    "promotions": (
        "",
        """uchar a = 199 + one; char b = a; ushort c = -one; PUT(a + a); PUT(b); PUT(c >> 4); PUT(-one < 1u);
        a += 100; PUT(a); b >>= 33; PUT(b); PUT(sizeof(a + a)); PUT(~a); bool t = 256 * one; PUT(t + t);""",
        [400, -56, 4095, 0, 44, -28, 4, -45, 2],
    ),
    "division and shifts": (
        "",
        "PUT(-7 * one / 2); PUT(-7 % (2 * one)); PUT(7 % (-2 * one)); PUT(one << 33); PUT((uint)-one / 2);",
        [-3, -1, 1, 2, 2**31 - 1],
    ),
    "literals": (
        "",
        r"""PUT('a'); PUT('\377'); PUT(010 + 0x10); PUT(sizeof(0x80000000)); PUT(sizeof(2147483648));
        PUT(0x1.8p1f); PUT(.5e1); PUT(sizeof(1.0)); PUT("a\n" "b"[2]); PUT(-2147483648 < 0);""",
        [97, -1, 24, 4, 8, 3, 5, 4, 98, 1],
    ),
    "a program that names double has double literals": ("typedef double real;", "PUT(sizeof(1.0));", [8]),
    "only a pragma that is reached enables doubles": (
        "#ifdef WIDE\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n// cl_khr_fp64 : enable",
        "PUT(sizeof(1.0));",
        [4],
    ),
    "the pragma enables doubles": ("#pragma OPENCL EXTENSION cl_khr_fp64: enable", "PUT(sizeof(1.0));", [8]),
    "names of C99": (
        "",
        "_Bool b = 2 * one; PUT(b); PUT(__func__[zero]); PUT(sizeof __func__);",
        [1, 107, 2],
    ),
    "labels in braces, and a switch without any": (
        "",
        """for (int n = zero; n < 3; n++) switch (n) { case 0: { int x = 5; PUT(x); case 1: x = 6; PUT(x); } }
        switch (one) case 0: case 1: PUT(7); switch (one) case 0: PUT(8); PUT(9); switch (one) {}""",
        [5, 6, 6, 7, 9],
    ),
    "what is skipped has no effect, though builtins beside it run": (
        "int bump(int* n) { return ++*n; }",
        """int n = 0; float whole = 7; PUT(zero ? abs(n++) : min(one, 5)); PUT(zero && max(bump(&n), 1));
        PUT(one ? 2 : modf(1.5f, &whole)); PUT(zero ? (one ? n++ : 0) : 3); PUT(n); PUT(whole);""",
        [1, 0, 2, 3, 0, 7],
    ),
    "long constants": (
        "",
        """uint u = -one; int i = u; PUT(u * 2654435761); PUT(u % 4294967291); PUT(i > -2147483648);
        PUT(u > 2147483648); PUT(u / 2L); PUT((char)(i - 4294967424));""",
        [1640531535, 4, 1, 1, 2**31 - 1, 127],
    ),
    "short circuits": (
        "",
        """int n = 0; zero && n++; one || n++; PUT(n); one && n++; PUT(zero ? n++ : --n); PUT(n);
        PUT(zero && 1 / zero); PUT((n++, n + 4));""",
        [0, 0, 0, 0, 5],
    ),
    "targets are evaluated once": (
        "",
        """int a[3] = {1, 2, 3}, i = zero; a[i++] += 10; a[++i]--; PUT(a[0]); PUT(a[2]); PUT(i);
        PUT(a[1] = i = 7);""",
        [11, 2, 2, 7],
    ),
    "vectors": (
        "",
        """int8 v = (int8)(one, (int2)(2, 3), 4, (int4)(5)); v.hi.odd = v.s10; PUT(v.s5);
        PUT(v.S7); PUT(v.lo.w);
        PUT((v > 2).s3); PUT((!v).s0); PUT((v.lo < 3 ? v.lo : -1).z); PUT(v[2 * one]); PUT((int2){7}.y);
        char3 c = (char3)(100 * one); c += c; PUT(c.z); PUT((c << 9).x); c.hi = (char2)(1, 2); PUT(c.z);
        PUT(((int2)true).x); PUT(vec_step(c)); PUT(as_int(as_uchar4(0x01020304 * one).wzyx));""",
        [2, 1, 4, -1, 0, -1, 3, 0, -56, -112, 1, -1, 4, 0x04030201],
    ),
    "layout": (
        """struct A { char c; int3 v; short s; }; struct __attribute__((packed)) B { char c; int i; };
        union C { char c[5]; short s; }; struct D { char c; char d __attribute__((aligned(8))); };""",
        """PUT(sizeof(struct A)); PUT(sizeof(struct B)); PUT(sizeof(union C)); PUT(sizeof(struct D));
        PUT(sizeof(int (*)[9])); struct B b[2] = {1, 2, 3, -4 * one}; PUT(b[one].i); PUT(((char*)b)[6]);
        int wide __attribute__((aligned(128))); PUT((size_t)&wide & 127);""",
        [48, 5, 6, 16, 4, -4, -4, 0],
    ),
    "pragma pack": (
        """#pragma pack(push, 1)
        struct A { char c; int i; };
        #pragma pack(2)
        struct B { char c; int i __attribute__((aligned(8))); struct A a; int4 v; };
        struct __attribute__((aligned(8))) C { char c; int i; };
        #pragma pack(pop)
        struct D { char c; int i; };
        #define PACKED(declaration) _Pragma("pack(1)") declaration; _Pragma("pack()")
        PACKED(struct E { char c; short s; }) struct F { char c; short s; };""",
        """PUT(sizeof(struct A)); PUT(sizeof(struct B)); PUT(sizeof(struct C)); PUT(sizeof(struct D));
        PUT(sizeof(struct E)); PUT(sizeof(struct F)); struct A a[2] = {1, 2, 3, 4 * one}; PUT(a[one].i);""",
        [5, 28, 8, 8, 3, 4, 4],
    ),
    "attributes that change a size": (
        """enum __attribute__((packed)) E { A, B = 255 };
        typedef enum { C = -1, D = 128 } __attribute__((packed)) F;
        typedef int I __attribute__((aligned(16)));
        struct S { char c; int x __attribute__((aligned(4), aligned(16), aligned(8))); };
        struct T { char c; I x __attribute__((aligned(8))); };
        struct __attribute__((packed)) U; struct U { char c; int i; };""",
        """PUT(sizeof(enum E)); PUT(sizeof(F)); PUT(__alignof__(I)); PUT(sizeof(struct S));
        PUT(sizeof(struct T)); PUT(sizeof(struct U));
        int wide __attribute__((aligned(32))); PUT(__alignof__(wide));""",
        [1, 2, 16, 32, 32, 5, 32],
    ),
    "a hexadecimal escape takes every digit": (
        "",
        r"""PUT(sizeof "\x041"); PUT("\x0041"[zero]); PUT('\x041');""",
        [2, 65, 65],
    ),
    "a float literal is rounded once": (
        "",
        """PUT(as_int(7.038531e-26f)); PUT(as_int(1.00000005960464477539062500001f));
        PUT(as_int(1.000000059604644775390625f)); PUT(as_int(0x1.00000100000000001p0f));
        PUT(as_ushort(1.000488281250000000001h));""",
        [0x15AE43FD, 0x3F800001, 0x3F800000, 0x3F800001, 0x3C01],
    ),
    "a compound assignment reads its target after a call": (
        "int bump(int* n) { *n += 10; return 1; }",
        "int x = one, a[2] = {0, 5}; x += bump(&x); PUT(x); PUT(a[one] *= 2 * bump(a + 1));",
        [12, 30],
    ),
    "colour components": ("", "int4 v = (int4)(1, 2, 3, 4); v.ab = v.rg; PUT(v.w); PUT(v.z);", [1, 2]),
    "braces replace all that was given before": (
        "struct S { int a[2]; char s[3]; };",
        """struct S s = {.a = {1, 2}, "xy", .a = {3}, "z"}, t = {.a[1] = 5 * one, .a = {one}};
        struct S u[] = {s, [0] = {{7}}};
        PUT(s.a[1]); PUT(s.s[1]); PUT(t.a[1]); PUT(t.a[0]); PUT(u[0].s[0]);""",
        [0, 0, 0, 1, 0],
    ),
    "initializers": (
        "typedef struct { int a[2]; struct { short x, y; }; char s[4]; } S; enum { P = 2, Q };",
        """S s[] = {{.y = 5, "hi"}, [Q].a[1] = one, 8, [0].a = {6}}; PUT(sizeof s / sizeof *s); PUT(s[0].y);
        PUT(s[0].s[1]); PUT(s[3].a[1]); PUT(s[3].x); PUT(s[0].a[0]); PUT(s[2].y); PUT((int[]){4, 5}[one]);
        for (int i = 0; i < 2; i++) { int fresh[2] = {0}; fresh[one] += 3; PUT(fresh[1]); }""",
        [4, 5, 105, 1, 8, 6, 0, 5, 3, 3],
    ),
    "structs are values": (
        "typedef struct { char c; int n[2]; } S; S next(S s) { s.c++; s.n[1] *= 2; return s; }",
        """S a = {one, {2, 3}}, b = next(next(a)); PUT(a.n[1]); PUT(b.c); PUT(next(b).n[one]);
        PUT((zero ? a : b).c);""",
        [3, 3, 24, 3],
    ),
    "unions and casts": (
        "",
        """union { float f; uint u; uchar b[4]; } x = {one}; PUT(x.u); x.b[3] = 0x40; PUT(x.f);
        global short* s = (global short*)(out + 9); s[one] = -2; PUT(out[9]); out[9] = 0;""",
        [0x3F800000, 4, -0x20000],
    ),
    "pointers chosen at run time": (
        "int* larger(int* a, int* b) { return *a > *b ? a : b; } void set(int** p, int* to) { *p = to; }",
        """int a = one, b = 5, c[3] = {7, 8, 9}, *p = larger(&a, &b); *p += 1; PUT(b); set(&p, c + 2);
        PUT(p[-1]); PUT(p - c); PUT(p > c); int* all[] = {&a, &b, c, 0}; PUT(*all[one]); PUT(!all[3]);
        PUT(*(int*)((uintptr_t)c + 4)); int* before = c - 1; PUT(before[one]);""",
        [6, 8, 2, 1, 6, 1, 8, 7],
    ),
    "a long chain of pointers": (
        "",
        "int x = 1, y = 2, "
        + ", ".join(f"*p{n} = &x" for n in range(12))
        + "; for (int i = 0; i < 12; i++) {"
        + "".join(f"p{n} = p{n + 1};" for n in range(11))
        + "p11 = &y; } PUT(*p0);",
        [2],
    ),
    "a list": (
        "typedef struct Node { struct Node* next; int value; } Node;",
        "Node c = {NULL, 3}, b = {&c, 2}, a = {&b, one}; for (Node* n = &a; n; n = n->next) PUT(n->value);",
        [1, 2, 3],
    ),
    "an optional pointer": (
        "int get(int* p) { return p ? *p : -1; }",
        "PUT(get(0)); PUT(get(&one));",
        [-1, 1],
    ),
    "constants": (
        """constant short grid[2][3] = {1, 2, 3, {4, -5}}; constant short* constant row = grid[1];
        constant char* constant words[] = {"ab", "cd"}; constant float2 v = (float2)(1, 2) * 3;
        const int n = 2;""",
        "int a[n + 1]; PUT(sizeof a); PUT(grid[one][2]); PUT(row[one]); PUT(words[one][1]); PUT(v.y);",
        [12, 0, -5, 100, 6],
    ),
    "switch": (
        "",
        """for (int i = 0; i < 6; i++) { int r = 0; switch (i - one) { int late;
            case -1: r += 1; default: late = 10; r += late; case 1: r += 100; break;
            case 2: continue; case 3: if (one) break; r = 7; } PUT(r); }""",
        [111, 110, 100, 0, 110],
    ),
    "loops": (
        "int find(int x) { for (int i = 0;; i++) while (1) { if (i * i > x) return i; break; } }",
        """int i = 0; do { if (++i == 2) continue; PUT(i); } while (i < 3); do break; while (1);
        while (zero) PUT(9); PUT(find(50 * one)); label: ;""",
        [1, 3, 8],
    ),
    "scopes": (
        "typedef int T; int twice(int); struct S { int a; };",
        "{ T T = 3; PUT(T); } T x = 4; { struct S { char c; }; PUT(sizeof(struct S)); } PUT(twice(x)); }"
        "int twice(int x) { return 2 * x;",
        [3, 1, 8],
    ),
    "half needs no feature": (
        "",
        "half h = 2048 * one; PUT(h + 1.0h); PUT(as_ushort(-h)); PUT(sqrt(h * 2)); PUT(((half2)h > 1).y);",
        [2048, 0xE800, 64, -1],
    ),
    "vector builtins": (
        "",
        """int4 v = (int4)(one, -2, 3, 4); PUT(any(v)); PUT(all(v));
        PUT(shuffle2(v, -v, (uint2)(13, 2) * one).x);
        PUT(select(v, (int4)9, v).y); PUT(select(1, 2, one)); PUT(upsample((char)-one, (uchar)2));
        float3 a = (float3)(2, 3, 6) * one; PUT(dot(a, a)); PUT(rint(length(a))); PUT(cross(a, a.yzx).x);
        PUT(rint(normalize(a * 1e30f).y * 7)); PUT(rint(distance(a * 1e-30f, 0) * 1e30f));
        PUT(isnan(nan(1u * one)));
        PUT(bitselect(-1.0f, 2.0f, as_float(INT_MAX * one))); PUT(isless(a, 3).x);
        PUT(mix(a, a * 3, 0.5f).z);""",
        [1, 0, 2, 9, 2, -254, 49, 7, -30, 3, 7, 1, -2, -1, 12],
    ),
    "vload and vstore": (
        "",
        """uchar b[12] = {0}; vstore3((uchar3)(1, 2, 3), one, b + 1); PUT(as_int(vload4(one, b))); PUT(b[3]);
        ushort h[8] = {0}; vstorea_half3((float3)(1, 2, 3), one, (half*)h); PUT(h[6]);
        PUT(vload_half2(2, (half*)h).y);""",
        [0x030201, 0, 0x4200, 2],
    ),
    # What the comparison with PoCL found.
    "a widened sign survives comparison": ("", "long wide = -one; PUT(wide < 0); PUT(wide > 0);", [1, 0]),
    "conversions do not cancel": (
        "",
        "PUT((int)(float)(0x1000001 * one)); double d = 0.1 * one; PUT((double)(float)d == d);",
        [0x1000000, 0],
    ),
    "rounding the largest long converts nothing out of range": (
        "",
        "PUT(as_int(convert_float_rtz(bitselect((long)(uint)get_global_id(0), -1L, LONG_MAX))));",
        [0x5EFFFFFF],
    ),
    "uint to float rounds once": ("", "PUT(as_int((float)(0xC0000081u * one)));", [0x4F400001]),
    "a switch on long": ("", "switch ((long)one << 32) { case 0: PUT(1); case 1L << 32: PUT(2); }", [2]),
}


@pytest.mark.parametrize("name", ROWS)
def test_language(launch, name):
    before, body, expected = ROWS[name]
    source = f"""#define PUT(...) out[count++] = (__VA_ARGS__)
        {before}
        kernel void k(global int* out, int one, int zero) {{ int count = 0; {body} }}"""
    got = launch(source, np.zeros(len(expected) + 10, np.int32), 1, 0)[0]
    assert got.tolist() == expected + [0] * 10


@pytest.mark.parametrize(
    "loop",
    [
        "do x += in[n]; while (n++ < id);",
        "while (x += in[n], n++ < id);",
        "for (;;) { x += in[n]; if (n++ >= id) break; }",
        "while (add(&x, in[n]), more(&n, id));",
    ],
)
def test_a_value_survives_while_other_invocations_loop_on(launch, loop):
    source = f"""void add(int* x, int y) {{ *x += y; }} bool more(int* n, int id) {{ return (*n)++ < id; }}
        kernel void k(global int* out, global int* in) {{
            int id = get_global_id(0), n = 0, x = 0; {loop} out[id] = x; }}"""
    values = np.arange(1, 17, dtype=np.int32)
    assert launch(source, values * 0, values, block=16)[0].tolist() == values.cumsum().tolist()


@pytest.mark.parametrize(
    "loop",
    [
        "bool go = true; while (go) { x = in[n++]; if (x % 4 == 0) break; }",
        "x = search(in + n, true);",
        "int r = 0, v; do { n = id; do v = in[n++]; while (v % 4); x += v; } while (r++ < id % 3); x /= r;",
    ],
)
def test_a_load_survives_a_loop_whose_test_folds_away(launch, loop):
    source = f"""int search(global int* in, bool go) {{
            while (go) {{ int found = *in++; if (found % 4 == 0) return found; }}
            return -1; }}
        kernel void k(global int* out, global int* in) {{
            int id = get_global_id(0), n = id, x = 0; {loop} out[id] = x; }}"""
    values = np.arange(1, 17, dtype=np.int32)
    assert launch(source, values * 0, values, block=16)[0].tolist() == np.repeat([4, 8, 12, 16], 4).tolist()


def test_an_index_keeps_its_value_past_its_increment(launch):
    source = """kernel void k(global int* out) {
        int id = get_global_id(0), a[4] = {10, 11, 12, 13}, i = 0;
        for (int j = 0; j < 4; j++) if (id >> j & 1) { int kept = a[i]; a[i++] = a[j]; a[j] = kept; }
        vstore4(vload4(0, a), id, out); }"""
    expected = [[10, 11, 12, 13] for _ in range(16)]
    for id, row in enumerate(expected):
        for i, j in enumerate(j for j in range(4) if id >> j & 1):
            row[i], row[j] = row[j], row[i]
    assert launch(source, np.zeros((16, 4), np.int32), block=16)[0].tolist() == expected


@pytest.mark.parametrize("block", [1, 3])
def test_a_loop_that_would_never_end_on_zero(launch, block):
    source = """kernel void k(global int* data) {
        int id = get_global_id(0), x = data[id], steps = 0;
        for (; x != 1; steps++) x = x & 1 ? 3 * x + 1 : x / 2;
        barrier(CLK_GLOBAL_MEM_FENCE);
        data[id] = steps; }"""
    got = launch(source, np.array([3, 6, 27], np.int32), groups=3 // block, block=block)[0]
    assert got.tolist() == [7, 8, 111]


def test_neighbours_store_bytes_of_one_word(launch):
    source = """kernel void k(global uchar* out) {
        local uchar shared[64]; int id = get_local_id(0);
        shared[id] = id + 64 * get_group_id(0);
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = shared[63 - id]; }"""
    got = launch(source, np.full(192, 0xFF, np.uint8), groups=3, block=64)[0]
    assert got.tolist() == np.arange(192).reshape(3, 64)[:, ::-1].ravel().tolist()


def test_one_buffer_may_serve_two_arguments(launch):
    data = np.zeros(2, np.int32)
    source = "kernel void k(global int* a, global int* b) { *a = 1; *b = 2; a[1] = *a; }"
    assert launch(source, data, data)[0].tolist() == [2, 2]


def test_async_copies(launch):
    source = """kernel void k(global short3* out, global short3* in) {
        local short3 shared[5];
        event_t done = async_work_group_strided_copy(shared, in, 5, 2, 0);
        wait_group_events(1, &done);
        done = async_work_group_copy(out, shared, 5, 0);
        wait_group_events(1, &done); }"""
    values = np.arange(40, dtype=np.int16).reshape(10, 4)
    got = launch(source, np.zeros((5, 4), np.int16), values, block=(2, 3))[0]
    assert got[:, :3].tolist() == values[::2, :3].tolist()


@pytest.mark.parametrize("space", ["global", "local"])
def test_64_bit_atomics(launch, space):
    source = f"""kernel void k(global long* out) {{
        local long shared[2]; {space} long* p = {"shared" if space == "local" else "out + 2"};
        if (!get_local_id(0)) p[0] = 1, p[1] = 0;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        atom_add(p, 0xffffffffL); atom_min(p + 1, -(long)get_local_id(0) << 32);
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        out[0] = p[0], out[1] = p[1]; }}"""
    assert launch(source, np.zeros(4, np.int64), block=8)[0][:2].tolist() == [1 + 8 * 0xFFFFFFFF, -7 << 32]
