import textwrap
from dataclasses import replace

import pytest

from vkrunner import casefiles
from vkrunner.execute import Executor
from vkrunner.model.settings import Behaviour, Settings
from vkrunner.model.steps import Capture, Expectation

KERNEL = """\
shaders:
  main:
    glsl: |
      #version 450
      {extensions}
      layout(local_size_x = {size}) in;
      layout(binding = 0) {qualifier} buffer Given {{ {type} given[]; }};
      layout(binding = 1) {qualifier} buffer Made {{ {type} made[]; }};
      {declarations}
      void main() {{
        uint n = gl_GlobalInvocationID.x, l = gl_LocalInvocationIndex;
{body}
      }}
buffers:
  given: {{type: {type}, count: {count}, init: "{given}"}}
  made: {{type: {type}, count: {count}{initial}}}
{more}
steps:
  - dispatch: {{groups: [{groups}]{options}, bind: {{0: given, 1: made{bind}}}}}
  - expect: {{of: made, {expect}}}
"""
DEFAULTS = {
    "extensions": "",
    "size": 4,
    "groups": 2,
    "qualifier": "coherent",
    "type": "uint",
    "declarations": "",
    "given": "i",
    "initial": ", init: 0",
    "more": "",
    "options": "",
    "bind": "",
    "expect": "at_least: 0",
}


@pytest.fixture
def kernel(write_case):
    """A case around the body of a compute shader, which begins at line 12 of its file."""

    def make(body, **parts):
        parts = DEFAULTS | parts
        names = parts.pop("extensions").split()
        directives = [
            name.replace("-", " ") if name[0] == "#" else f"#extension {name} : require" for name in names
        ]
        body = textwrap.indent(textwrap.dedent(body).strip(), " " * 8)
        parts.setdefault("count", parts["size"] * parts["groups"])
        text = KERNEL.format(body=body, extensions="\n      ".join(directives), **parts)
        return casefiles.load(write_case(text))

    return make


@pytest.fixture
def on_reference():
    def run(case, subgroup_size=32, **behaviour):
        settings = Settings("reference", f"subgroups of {subgroup_size}", behaviour=Behaviour(**behaviour))
        return Executor(settings).run(case)

    return run


@pytest.fixture
def capturing():
    """The same case, which hands back `made` and checks nothing."""

    def change(case):
        steps = [step for step in case.steps if not isinstance(step, Expectation)]
        return replace(case, steps=(*steps, Capture(case.where, "made")))

    return change
