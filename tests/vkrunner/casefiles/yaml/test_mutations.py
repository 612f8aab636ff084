"""Whatever is done to a case, loading it and making its values raises only our own errors."""

import os
import random
import re
from pathlib import Path

import numpy as np

from vkrunner import casefiles
from vkrunner.casefiles.yaml.keys import KEYS
from vkrunner.data.expressions.functions import FUNCTIONS
from vkrunner.data.expressions.reductions import REDUCERS
from vkrunner.errors import CaseError
from vkrunner.model.steps import Expectation, Write
from vkrunner.verify.expectation import verify

HERE = Path(__file__).parent
ROUNDS = int(os.environ.get("VKRUNNER_TEST_MUTATIONS", "1000"))
TOKEN = re.compile(r"\$\{[^}]*\}|[\w.]+|\s+|.")
ODD = re.findall(
    r"\S+",
    """0 1 -1 0.5 nan inf 2**64 2**63 2**31 10**400 1e308 i x c ² ٣ '' '${a}' *a &a << [] {} [0] [[1]]
    [1,1,1,1] {"cycle":[1,2]} {"file":case.yaml} u8 i64 f16 mat3 'u8[3]' D24_UNORM_S8_UINT R64_SINT
    E5B9G9R9_UFLOAT_PACK32 R8G8B8_SRGB R16G16B16A16_SFLOAT""",
)
WORDS = sorted({*FUNCTIONS, *REDUCERS})
NAMES = sorted({key for keys in KEYS.values() for key in keys})


def seeds():
    pages = [HERE.parents[3] / "docs" / name for name in ("cases.md", "draws.md", "families.md")]
    text = "".join(page.read_text("utf-8") for page in pages)
    manual = re.findall(r"```yaml\n(.*?)```", text, re.DOTALL)
    samples = [path.read_text() for path in sorted(HERE.glob("samples/*.yaml"))]
    texts = manual + samples + [(HERE / "samples/values.yaml").read_text()] * 8
    return [re.sub(r"glsl: \|\n(      .*\n)+", "glsl: x\n", text) for text in texts]


def mutate(text, rng):
    tokens = TOKEN.findall(text)
    for _ in range(rng.choice([1, 1, 2, 3])):
        words = [k for k, token in enumerate(tokens) if token[:1].isalnum()]
        values = [k for k in words if tokens[k + 1 : k + 2] != [":"]]
        word = rng.choice([rng.choice(ODD), rng.choice(WORDS), tokens[rng.choice(values)]])
        match rng.randrange(8):
            case 0:
                tokens[rng.randrange(len(tokens))] = rng.choice(["", word])
            case 1 | 2:
                tokens[rng.choice([k for k, token in enumerate(tokens) if token == "{"])] += (
                    f"{rng.choice(NAMES)}: {word}, "
                )
                tokens = TOKEN.findall("".join(tokens))
            case _:
                tokens[rng.choice(values)] = word
    return "".join(tokens)


def exercise(case):
    if any(resource.size > 1 << 20 for resource in case.resources.values()):
        return
    data = {name: np.full(resource.size, 0xFF, np.uint8) for name, resource in case.resources.items()}
    for name, resource in case.resources.items():
        if resource.content:
            resource.content(data[name])
    for step in case.steps:
        if isinstance(step, Write):
            step.content(data[step.resource])
        elif isinstance(step, Expectation):
            verify(step, case.resources, data.__getitem__, True)


def test_mutated_cases(tmp_path):
    rng, texts, path = random.Random(ROUNDS), seeds(), tmp_path / "case.yaml"
    loaded = 0
    for _ in range(ROUNDS):
        path.write_text(mutate(rng.choice(texts), rng), "utf-8")
        try:
            exercise(casefiles.load(path, casefiles.variants(path)[0]))
            loaded += 1
        except CaseError as error:
            assert error.where.line, path.read_text()
    assert loaded > ROUNDS // 50
