"""The manual and the JSON Schema, held against the loader."""

import json
import re
from pathlib import Path

import jsonschema
import yaml

from vkrunner.casefiles.yaml import keys
from vkrunner.data.expressions.functions import FUNCTIONS
from vkrunner.data.expressions.reductions import REDUCERS
from vkrunner.model.state import STATE

ROOT = Path(__file__).parents[4]
PAGES = ("cases.md", "draws.md", "families.md", "rays.md")
MANUAL = "".join((ROOT / "docs" / page).read_text("utf-8") for page in PAGES)
EXAMPLES = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)
SCHEMA = json.loads((ROOT / "vkrunner/scripts/yaml/case.schema.json").read_text("utf-8"))
VALIDATOR = jsonschema.Draft202012Validator(SCHEMA)


def test_the_schema_has_the_loaders_keys():
    VALIDATOR.check_schema(SCHEMA)
    for section, known in keys.KEYS.items():
        described = SCHEMA["$defs"][section]
        assert described["properties"].keys() == known, section
        assert tuple(described.get("required", ())) == keys.REQUIRED[section], section
    assert SCHEMA["$defs"]["state"]["properties"].keys() == {*STATE, "front", "back"}


def test_the_schema_takes_real_cases_and_refuses_a_typo():
    def read(text):
        return json.loads(json.dumps(yaml.load(text, yaml.CSafeLoader)))

    for text in [*EXAMPLES, *(path.read_text("utf-8") for path in (ROOT / "cases").rglob("*.yaml"))]:
        VALIDATOR.validate(read(text))
    assert not VALIDATOR.is_valid(read(EXAMPLES[0].replace("equals", "equal")))


def test_the_manual_names_everything():
    names = {key for known in keys.KEYS.values() for key in known} | {name.split(".")[-1] for name in STATE}
    names |= {
        name for name in [*FUNCTIONS, *REDUCERS] if not re.match(r"a(rc)?(sin|cos|tan)|f(16|64)_", name)
    }
    assert names - set(re.findall(r"\w+", MANUAL)) == set()
