"""Whatever is done to a script, only our own errors come out of its reader."""

import random
import re
from pathlib import Path

import numpy as np
import pytest

from vkrunner.casefiles.amber.loader import load_amber
from vkrunner.casefiles.vkscript.loader import load_vkscript
from vkrunner.errors import CaseError, NotSupported

MANUAL = (Path(__file__).parents[4] / "docs" / "amber.md").read_text()
SAMPLES = re.findall(r"^```(amber|shader_test)\n(.*?)^```", MANUAL, re.MULTILINE | re.DOTALL)
ODD_WORDS = [
    "",
    "\n",
    "END",
    "\\\n",
    "#",
    '"',
    "[",
    "(",
    "-1",
    "0",
    "1e99",
    "nan",
    "0x",
    "4294967295",
    "9" * 30,
]


@pytest.mark.parametrize(("suffix", "text"), SAMPLES, ids=range(len(SAMPLES)))
def test_damaged_scripts(suffix, text):
    generator, pieces = random.Random(1), re.split(r"(\s+)", text)
    load = load_amber if suffix == "amber" else load_vkscript
    refused = 0
    for _ in range(300):
        damaged = list(pieces)
        for _ in range(generator.randint(1, 3)):
            damaged[generator.randrange(len(damaged))] = generator.choice(
                generator.choice([pieces, ODD_WORDS])
            )
        try:
            for resource in load("".join(damaged), Path(f"case.{suffix}")).resources.values():
                if resource.size < 1 << 20:
                    resource.content(np.empty(resource.size, np.uint8))
        except (CaseError, NotSupported) as error:
            assert error.where.file == f"case.{suffix}"
            refused += 1
    assert 0 < refused < 300


@pytest.mark.parametrize("text", [text for suffix, text in SAMPLES if suffix == "shader_test"], ids=len)
def test_the_samples_pass_undamaged(run_text, text):
    assert run_text(text, ".shader_test").status == "Pass"
