import itertools
import random

import pytest

from vkrunner import casefiles
from vkrunner.errors import CaseError
from vkrunner.model.outcome import Status

BODY = (
    "buffers: {a: {type: u8, count: 1}}\nsteps: [{write: {to: a, values: 0}}, {expect: {of: a, equals: 0}}]\n"
)
PARAMS = """
params:
  width: [8, 16]
  op: {add: OpIAdd, "sub.x": OpISub}
  kind: {small: {limit: 3, sign: u}, large: {limit: 2**40, sign: i}}
let:
  limit: 0
  names: {u: unsigned, i: signed}
  both: ${sign}${width}
"""


def test_random_rules_exclude_exactly_what_they_match(write_case):
    chance = random.Random(1)
    params = {"a": [0, 1, 2], "b": [0], "c": [0, 1, 2, 3, 4], "d": [0, 1]}
    for _ in range(20):
        rules = [
            {name: chance.choices(params[name], k=2) for name in ("c", *chance.sample("abd", 2))}
            for _ in range(2)
        ]
        combinations = [dict(zip(params, each, strict=True)) for each in itertools.product(*params.values())]
        kept = [
            each
            for each in combinations
            if not any(all(each[key] in rule[key] for key in rule) for rule in rules)
        ]
        path = write_case(f"params: {params}\nexclude: {rules}\n")
        assert casefiles.variants(path) == ["".join(f"_{value}" for value in each.values()) for each in kept]


def test_names(load, tmp_path):
    load(PARAMS + "exclude: [{width: 16, kind.sign: i}, {op: [sub.x], kind: small}]\n" + BODY, "_8_add_small")
    assert casefiles.variants(tmp_path / "case.yaml") == [
        "_8_add_small",
        "_8_add_large",
        "_8_sub_x_large",
        "_16_add_small",
    ]


def test_references(load):
    text = "${width} ${op} ${op.label} ${kind} ${kind.limit} ${limit} ${names[sign]}"
    text += " ${both} ${width // 8 + limit} $${x}"
    case = load(f"{PARAMS}description: {text}\n{BODY}", "_16_add_small")
    assert case.description == "16 OpIAdd add small 3 3 unsigned u16 5 ${x}"


def test_loops(load):
    case = load("""
let:
  k: shadowed
  n: 2
  names: [a, b]
  cell: ${name}${k * 10}
  row: |
    ${k}:
    ${cell for name in names}
  step: {write: {to: a, values: "${k}"}}
description: "<${row for k in range(1, max(n, 0) + 1)}>${k}${row for k in range(0)}"
buffers: {a: {type: u8, count: 1}}
steps: ["${step for k in range(3)}", {expect: {of: a, equals: 2}}]
""")
    assert case.description == "<1:\na10\nb10\n2:\na20\nb20>shadowed"
    assert len(case.steps) == 4


def test_a_plain_case_has_no_references(load):
    assert load("description: ${x}\n" + BODY).description == "${x}"


def test_includes(load, tmp_path):
    files = {
        "lib/base.inc.yaml": "let: {sizes: [1, 2], more: [], who: base}\nparams: {n: '${sizes}'}\n"
        "requires: [shaderInt64, '${more}']\nshaders: {main: {glsl: {file: main.comp}}}\n" + BODY,
        "lib/main.comp": "// ${who} ${n}\n",
    }
    text = "include: lib/base.inc.yaml\nlet: {who: case, more: [shaderInt16]}\nrequires: shaderFloat64"
    case = load(text, "_2", files)
    assert case.shaders[0].source == "// case 2\n"
    assert case.requires == ("shaderInt64", "shaderInt16", "shaderFloat64")
    assert casefiles.variants(tmp_path / "lib/base.inc.yaml") == []


FRAGMENT = """\
let: {tail: OpMemoryModel Logical GLSL450}
shaders:
  main:
    spirv: |
      ${head}
      ${tail}
      OpSource GLSL 450
"""


@pytest.mark.parametrize(
    ("right", "place"),
    [
        ("OpCapability Int64", "case.yaml:5:5"),
        ("OpMemoryModel", "f.inc.yaml:1"),
        ("OpSource", "f.inc.yaml:7:7"),
    ],
)
def test_errors_in_joined_shaders_point_to_their_text(run_text, right, place):
    text = "include: f.inc.yaml\nlet:\n  head: |\n    OpCapability Shader\n    OpCapability Int64\n" + BODY
    text, fragment = (part.replace(right, "OpWrong") for part in (text, FRAGMENT))
    outcome = run_text(text, files={"f.inc.yaml": fragment})
    assert outcome.status == Status.ERROR
    assert f"{place}: " in outcome.message


def doubling(template):
    return "let:\n  a0: xxxxxxxx\n" + "".join(
        f"  a{k + 1}: {template.replace('#', str(k))}\n" for k in range(40)
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("let: {width: 1}\ndescription: ${widht}", "unknown parameter 'widht'; did you mean width"),
        ("let: {a: 'x${b}', b: '${a}'}\ndescription: ${a}", "refers to itself"),
        ("let: {a: [1]}\ndescription: x${a}", "cannot be part of a text"),
        ("let: {a: 1}\ndescription: ${a", "no closing"),
        ("let: {a: x}\ndescription: ${a for k in range(10**30)}", "at most 100000 turns"),
        ("let: {a: x}\ndescription: ${a for k in range(0.5)}", "range takes"),
        ("include: case.yaml", "includes itself"),
        ("params: {a: []}", "has no values"),
        ("params: {a: [1.5, 1_5]}", "both give the name"),
        ("params: {a: [1]}\nexclude: [{a: 1}]", "every combination"),
        ("params: {a: [1, 2]}\nexclude: [{a: 3}]", "unknown value of a"),
        ("params: {" + ", ".join(f"p{k}: [1, 2]" for k in range(30)) + "}", "at most 100000 cases"),
        (doubling("${a#}${a#}") + "description: ${a28}", "references may add"),
        (doubling("['${a#}', '${a#}']") + "requires: ${a28}", "references may add"),
    ],
    ids=lambda value: value[:24],
)
def test_errors(load, text, message):
    with pytest.raises(CaseError, match=message):
        load(f"{text}\n{BODY}")
