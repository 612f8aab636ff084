"""Scenes, ray queries and ray-tracing pipelines, from both formats, under the validation layer."""

import json
import re
from dataclasses import replace
from random import Random

import pytest

from vkrunner import casefiles
from vkrunner.casefiles.amber.writer import write_amber
from vkrunner.casefiles.yaml.writer import write_yaml
from vkrunner.errors import CaseError, NotSupported

HEAD = "#version 460\n#extension GL_EXT_ray_tracing : require\n"
RECEIVER = HEAD + "layout(location = 0) rayPayloadInEXT int payload;\n"
SCENE = "layout(binding = 0) uniform accelerationStructureEXT world;\n"
TRACE = (
    "traceRayEXT(world, 0, 1, 0, 0, MISS, vec3(gl_LaunchIDEXT.x + 0.25, 0.25, 0), 0, vec3(0, 0, 1), 9, 0);"
)
SOURCES = {
    "camera": f"""{HEAD}{SCENE}layout(binding = 1) buffer Out {{ int results[]; }};
layout(location = 0) rayPayloadEXT int payload;
void main() {{ payload = 0; {TRACE} results[gl_LaunchIDEXT.x] = payload; }}\n""",
    "paint": RECEIVER + "void main() { payload = 100 + gl_InstanceCustomIndexEXT; }\n",
    "sky": RECEIVER + "layout(constant_id = 0) const int SKY = 1; void main() { payload = SKY; }\n",
    "ball": HEAD + "void main() { reportIntersectionEXT(1.5, 0); }\n",
    "fog": RECEIVER.replace("int", "ivec2") + "void main() { payload = ivec2(1); }\n",
    "mirror": f"{RECEIVER}{SCENE}void main() {{ {TRACE} }}\n",
}
CORNER = "triangles: [0, 0, 1, 1, 0, 1, 0, 1, 1]"
BOX = "boxes: [1, 0, 1, 2, 1, 2]"

SCRIPT = f"""#!amber
SHADER ray_generation camera GLSL TARGET_ENV spv1.4\n{SOURCES["camera"].replace("MISS", "0")}END
SHADER closest_hit paint GLSL TARGET_ENV spv1.4\n{SOURCES["paint"]}END
SHADER miss sky GLSL TARGET_ENV spv1.4\n{SOURCES["sky"]}END
SHADER intersection ball GLSL TARGET_ENV spv1.4\n{SOURCES["ball"]}END
ACCELERATION_STRUCTURE BOTTOM_LEVEL corner
  GEOMETRY TRIANGLES
    FLAGS OPAQUE NO_DUPLICATE_ANY_HIT
    0 0 1  1 0 1
    0 1 1
  END
END
ACCELERATION_STRUCTURE BOTTOM_LEVEL box
  GEOMETRY AABBS 1 0 1 2 1 2 END
END
ACCELERATION_STRUCTURE TOP_LEVEL world
  BLAS_INSTANCE USE corner
  BOTTOM_LEVEL_INSTANCE box INDEX 7 OFFSET 1 END
  BOTTOM_LEVEL_INSTANCE corner
    MASK 0xFE
    FLAGS
      FORCE_OPAQUE
      0x1
    END
    TRANSFORM 1 0 0 2  0 1 0 0
              0 0 1 0 END
  END
END
BUFFER results DATA_TYPE int32 SIZE 3 FILL 0
PIPELINE raytracing inner
  FLAGS LIBRARY
  ATTACH sky SPECIALIZE 0 AS int32 5
  SHADER_GROUP missed sky
END
PIPELINE raytracing outer
  FLAGS
    LIBRARY
  END
  USE_LIBRARY inner
  SHADER_GROUP round paint ball
END
PIPELINE raytracing whole
  MAX_RAY_PAYLOAD_SIZE 4
  MAX_RAY_RECURSION_DEPTH 1
  USE_LIBRARY outer
  BIND ACCELERATION_STRUCTURE world DESCRIPTOR_SET 0 BINDING 0
  BIND BUFFER results AS storage DESCRIPTOR_SET 0 BINDING 1
  SHADER_GROUP start camera
  SHADER_GROUP flat paint
  SHADER_GROUP unused sky
  SHADER_BINDING_TABLE starts
    start
  END
  SHADER_BINDING_TABLE misses
    missed
  END
  SHADER_BINDING_TABLE hits
    flat round
  END
END
RUN whole RAYGEN starts MISS misses HIT hits 3 1 1
EXPECT results IDX 0 EQ 100 107 5
"""


def case(scene, step, expected="0", miss=0):
    names = [name for name in SOURCES if name in f"camera {scene} {step}"]
    shaders = {name: {"glsl": SOURCES[name].replace("MISS", str(miss))} for name in names}
    return f"""shaders: {json.dumps(shaders)}
scenes: {{world: [{scene}]}}
buffers: {{results: {{type: i32, count: 3}}}}
steps:
  - trace: {{size: 3, generation: camera, bind: {{0: world, 1: results}}, {step}}}
  - expect: {{of: results, equals: {expected}}}
"""


@pytest.fixture
def run(run, watched):
    """On a device without ray tracing, checks that the case is NotSupported, and skips the rest."""

    def run_or_skip(*arguments):
        outcome = run(*arguments)
        if "VK_KHR_ray_tracing_pipeline" not in watched.device.extensions and outcome.status != "Error":
            assert outcome.status == "NotSupported"
            pytest.skip(outcome.message)
        return outcome.status, outcome.message

    return run_or_skip


def test_a_script_with_nested_libraries(run):
    assert run(SCRIPT, ".amber") == ("Pass", "")
    assert run(SCRIPT.replace("MASK 0xFE", "MASK 0xFF"), ".amber")[0] == "Fail"


def test_a_script_is_shown_as_yaml_with_the_same_pipeline(run, write_case):
    script = casefiles.load(write_case(SCRIPT, ".amber"))
    text = write_yaml(script)
    pipelines = [each.steps[0].pipeline for each in (script, casefiles.load(write_case(text)))]
    scenes = [
        [replace(each, where=None) for each in pipeline.scenes()[0].instances] for pipeline in pipelines
    ]
    assert scenes[0] == scenes[1]
    assert [len(list(pipeline.rays.linked.all_groups())) for pipeline in pipelines] == [5, 5]
    assert run(text) == ("Pass", "")


def test_a_case_keeps_its_verdict_as_amberscript(run, write_case):
    for script, status in ((SCRIPT, "Pass"), (SCRIPT.replace("INDEX 7", "INDEX 8"), "Fail")):
        text = write_amber(casefiles.load(write_case(script, ".amber")))
        assert text.count("FLAGS LIBRARY") == 2
        assert run(text, ".amber")[0] == status


@pytest.mark.parametrize(
    ("scene", "step", "expected"),
    [
        (
            f"{{{CORNER}, hit: paint}}, {{{BOX}, index: 7, hit: {{intersection: ball, closest_hit: paint}}}}",
            "",
            [100, 107, 0],
        ),
        (
            f"{{{CORNER}}}, {{{CORNER}, translate: [2, 0, 0], offset: 1}}",
            "hit: [{}, paint], miss: sky",
            [0, 1, 100],
        ),
        ("", "miss: sky", 1),
        (f"{{{CORNER}, mask: 2}}", "hit: fog, miss: sky", 1),
    ],
    ids=["hit groups from the scene", "an empty hit group", "an empty scene", "another payload out of reach"],
)
def test_a_trace(run, scene, step, expected):
    assert run(case(scene, step, expected)) == ("Pass", "")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (case("{triangles: [0, 0, 1]}", ""), "3 coordinates are not"),
        (case("{triangles: i}", ""), "need a count"),
        (case(f"{{{CORNER}, {BOX}}}", ""), "either 'triangles' or 'boxes'"),
        (case(f"{{geometries: [{{{CORNER}}}, {{{BOX}}}]}}", ""), "both triangles and boxes"),
        (case("{boxes: [0, 0, 2, 1, 1, 1]}", ""), "least corner first"),
        (case(f"{{{CORNER}, transform: [1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0]}}", ""), "no inverse"),
        (case(f"{{{CORNER}, flags: [force_opaque, force_no_opaque]}}", ""), "both opaque and not"),
        (case(f"{{{CORNER}, hit: paint}}", "hit: paint"), "is worked out"),
        (case(f"{{{CORNER}, offset: 1}}", "hit: paint"), "takes hit group 1, and the table has 1"),
        (case(f"{{{BOX}}}", "hit: paint"), "has no intersection shader"),
        (case(f"{{{CORNER}}}", "hit: {intersection: ball}"), "has an intersection shader"),
        (case(f"{{{CORNER}}}", "miss: sky", miss=1), "names miss shader 1"),
        (case(f"{{{CORNER}}}", "hit: mirror"), "needs a 'recursion'"),
        (case("", "miss: fog"), "another type in the miss shader 'fog'"),
        (case(f"{{{CORNER}}}", "hit: fog"), "another type in the closest_hit shader 'fog'"),
        (case("", "").replace("size: 3", "size: 0"), "has no rays"),
        (case("", "").replace("0: world", "0: results"), "needs a scene"),
        (case("", "").replace("1: results", "1: world, 2: results"), "takes no scene"),
    ],
    ids=lambda value: value if len(value) < 50 else "",
)
def test_what_is_undefined_is_an_error(run, text, message):
    status, found = run(text)
    assert (status, message in found) == ("Error", True), found


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0 1 1\n", "0 1\n", "8 coordinates"),
        ("0x1\n", "0x100\n", "not a set of instance flags"),
        ("0 0 1 0 END", "0 0 1 END", "has 12 numbers, not 11"),
        ("INDEX 7", "INDEX 0x1000000", "from 0 to 16777215"),
        ("flat paint", "flat paint sky", "a group is one"),
        ("  FLAGS LIBRARY\n", "", "does not have FLAGS LIBRARY"),
        ("RUN whole", "RUN inner", "is a library"),
        ("RAYGEN starts", "", "needs a RAYGEN table"),
        ("MISS misses", "MISS hits", "does not belong in a table for MISS"),
    ],
)
def test_a_broken_script(run_text, old, new, message):
    outcome = run_text(SCRIPT.replace(old, new), ".amber")
    assert (outcome.status, message in outcome.message) == ("Error", True), outcome.message


@pytest.mark.parametrize(
    ("old", "new", "limit"),
    [
        ("size: 3", "size: 3, recursion: 1000", "maxRayRecursionDepth"),
        ("size: 3", "size: [60000, 60000]", "InvocationCount"),
    ],
)
def test_a_limit_of_the_device(run, old, new, limit):
    status, message = run(case("", "").replace(old, new))
    assert (status, limit in message) == ("NotSupported", True), message


@pytest.mark.parametrize("suffix", [".amber", ".yaml"])
def test_a_damaged_case_raises_only_our_errors(write_case, suffix):
    text = SCRIPT if suffix == ".amber" else write_yaml(casefiles.load(write_case(SCRIPT, ".amber")))
    start = text.index("ACCELERATION_STRUCTURE" if suffix == ".amber" else "scenes:")
    words, random, refused = re.split(r"(\w+)", text[start:]), Random(1), 0
    for _ in range(200):
        damaged = list(words)
        damaged[random.randrange(1, len(words), 2)] = random.choice(
            [*words[1::2], "", "-1", "1e99", "[]", "{}"]
        )
        try:
            casefiles.load(write_case(text[:start] + "".join(damaged), suffix))
        except (CaseError, NotSupported):
            refused += 1
    assert 100 < refused < 200
