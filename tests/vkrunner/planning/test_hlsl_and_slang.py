import json

import pytest

import vkrunner
from spvasm import ir
from vkrunner import casefiles
from vkrunner.errors import Location
from vkrunner.model.places import instruction_location
from vkrunner.model.steps import Dispatch
from vkrunner.planning import tools
from vkrunner.planning.compiled import Target
from vkrunner.planning.modules import compiler_for, link_module

CASE = """\
shaders:
  main:
    defines: {BIAS: 5}
    includes: {lib/scale.h: "#include \\"factor.h\\"\\nuint scale(uint x) { return x * FACTOR; }"}
    LANGUAGE: |
      #include "lib/scale.h"
      [[vk::binding(0)]] RWStructuredBuffer<uint> words;
      [[vk::binding(1)]] RWStructuredBuffer<uint> unused;
      [numthreads(4, 1, 1)]
      void go(uint3 id : SV_DispatchThreadID) {
        uint scaled = scale(words[id.x]);
        words[id.x] = scaled / (id.x + 1) + BIAS;
      }
buffers: {words: {type: u32, init: [1, 2, 3, 8]}, spare: {type: u32, init: [0]}}
steps:
  - dispatch: {entry: go, groups: 1, bind: {0: words, 1: spare}}
  - expect: {of: words, equals: [8, 8, 8, 11]}
"""
FILES = {"factor.h": "#define FACTOR 3"}
needs_slangc = pytest.mark.skipif(not tools.Tools().find("slangc"), reason="slangc is optional")
LANGUAGES = ["hlsl", pytest.param("slang", marks=needs_slangc)]


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_shader_runs_with_macros_includes_and_a_binding_that_it_does_not_use(run_text, language):
    outcome = run_text(CASE.replace("LANGUAGE", language), files=FILES)
    assert (outcome.status, outcome.message) == ("Pass", "")


@pytest.mark.parametrize("language", LANGUAGES)
def test_an_error_names_its_line_and_its_word(run_text, language):
    outcome = run_text(CASE.replace("LANGUAGE", language).replace("= scaled /", "= oops /"), files=FILES)
    assert outcome.status == "Error"
    assert "case.yaml:12: " in outcome.message
    assert "oops" in outcome.message


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_missing_entry_point_is_an_error(run_text, language):
    outcome = run_text(CASE.replace("LANGUAGE", language).replace("entry: go", "entry: og"), files=FILES)
    assert outcome.status == "Error"
    assert "'og'" in outcome.message


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_reference_is_given_lines(write_case, language):
    path = write_case(CASE.replace("LANGUAGE", language), files=FILES)
    case = casefiles.load(path)
    (pipeline,) = [step.pipeline for step in case.steps if isinstance(step, Dispatch)]
    compiled = compiler_for(language)(pipeline.stages[0], pipeline, case, Target(literal=True))
    module = link_module(pipeline.stages[0], compiled, compiled.binary, pipeline.where)
    positions = {each.op: each.position for each in ir.parse(module.binary).instructions()}
    assert instruction_location(module, positions["OpUDiv"]) == Location(str(path), 12)
    assert instruction_location(module, positions["OpIMul"]) == Location("lib/scale.h", 2)


@needs_slangc
def test_slang_imports_modules_and_finds_its_marked_entry_point(run_text):
    source = """import maths.two_fold;
        RWStructuredBuffer<uint> words;
        [shader("compute")] [numthreads(1, 1, 1)] void twice() { words[0] = doubled(words[0]); }"""
    text = f"""
shaders: {{main: {{slang: {json.dumps(source)}}}}}
buffers: {{words: {{type: u32, init: [4]}}}}
steps: [{{dispatch: {{groups: 1, bind: {{0: words}}}}}}, {{expect: {{of: words, equals: 8}}}}]
"""
    outcome = run_text(text, files={"maths/two-fold.slang": "public uint doubled(uint x) { return 2 * x; }"})
    assert (outcome.status, outcome.message) == ("Pass", "")


def test_without_slangc_a_case_is_not_supported(run_text, monkeypatch):
    installed = tools._installed
    monkeypatch.setattr(tools, "_installed", lambda tool: None if tool == "slangc" else installed(tool))
    outcome = run_text(CASE.replace("LANGUAGE", "slang"), files=FILES)
    assert outcome.status == "NotSupported"
    assert "pip install --no-deps slangtorch" in outcome.message


def test_a_script_draws_with_hlsl_from_virtual_files(run_text):
    script = """#!amber
VIRTUAL_FILE "colour.hlsl"
#error the file beside the shader comes first
END
VIRTUAL_FILE "paint/colour.hlsl"
static const float4 colour = float4(0, 1, 1, 1);
END
VIRTUAL_FILE "paint/main.hlsl"
#include "colour.hlsl"
float4 main() : SV_Target { return colour; }
END
SHADER vertex corners HLSL
float4 main(float4 corner : POSITION) : SV_Position { return corner; }
END
SHADER fragment paint HLSL VIRTUAL_FILE paint/main.hlsl
BUFFER target FORMAT R8G8B8A8_UNORM
PIPELINE graphics both
  ATTACH corners
  ATTACH paint
  FRAMEBUFFER_SIZE 4 4
  BIND BUFFER target AS color LOCATION 0
END
RUN both DRAW_RECT POS 0 0 SIZE 4 4
EXPECT target IDX 0 0 SIZE 4 4 EQ_RGBA 0 255 255 255
"""
    outcome = run_text(script, ".amber")
    assert (outcome.status, outcome.message) == ("Pass", "")


def test_dxc_is_given_the_stage_the_entry_point_and_the_files(write_case, tmp_path, driver):
    """DXC is in no package that the tests can install, so this only notes how it is called."""
    dxc = tmp_path / "dxc"
    dxc.write_text(f"""#!/bin/sh
        [ "$1" = --version ] && echo libdxcompiler.so: 1.8 && exit
        echo "$@" >{tmp_path}/arguments
        cat "$(dirname "$1")"/* >{tmp_path}/sources
        echo "stdin:6:17: error: use of undeclared identifier" >&2; exit 5
    """)
    dxc.chmod(0o755)
    with vkrunner.Device(driver, tools={"dxc": dxc}) as device:
        (result,) = device.run(write_case(CASE.replace("LANGUAGE", "hlsl"), files=FILES))
    assert result.message.endswith("case.yaml:11: use of undeclared identifier")
    assert result.tools == (("dxc", f"libdxcompiler.so: 1.8 ({dxc})"),)
    assert "-T cs_6_6 -E go -DBIAS=5" in (tmp_path / "arguments").read_text()
    assert "#define FACTOR 3" in (tmp_path / "sources").read_text()


@pytest.mark.parametrize("target_env", ["vulkan1.0", "vulkan1.2"])
def test_hlsl_compiles_for_the_target(run_text, target_env):
    text = CASE.replace("LANGUAGE", f"target_env: {target_env}\n    hlsl")
    outcome = run_text(text, files=FILES)
    is_too_old = target_env == "vulkan1.2" and " 11:12." in outcome.tools.get("glslang", "")
    assert outcome.status == ("NotSupported" if is_too_old else "Pass")
