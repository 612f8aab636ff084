import pytest

from vkrunner.errors import CaseError, Location
from vkrunner.model.case import Case
from vkrunner.model.pipelines import Graphics, Pipeline, Shader, Stage
from vkrunner.planning import requirements
from vkrunner.planning.compiled import Target
from vkrunner.planning.modules import compiler_for, link_module
from vkrunner.registry import lookup

HERE = Location("test")


def needs(kind, extensions, text):
    source = (
        "#version 450\n" + "".join(f"#extension GL_{name} : require\n" for name in extensions.split()) + text
    )
    stage = Stage(kind, Shader("main", "glsl", source, HERE))
    compiled = compiler_for("glsl")(stage, Pipeline((stage,), HERE), Case(HERE, {}, ()), Target())
    module = link_module(stage, compiled, compiled.binary, HERE)
    found = [*requirements.declared_needs(module.reflection), *requirements.implied_needs(module)]
    return {name for need in found for name in need.any_of}


STORE = "layout(binding = 0) buffer B { %s v; }; void main() { %s; }"


@pytest.mark.parametrize(
    ("kind", "extensions", "text", "feature"),
    [
        ("compute", "", STORE % ("double", "v *= 2"), "Features.shaderFloat64"),
        ("vertex", "", STORE % ("uint", "v = 1"), "vertexPipelineStoresAndAtomics"),
        ("fragment", "", STORE % ("uint", "v = 1"), "fragmentStoresAndAtomics"),
        (
            "compute",
            "EXT_shader_atomic_float",
            STORE % ("float", "atomicAdd(v, 1.0)"),
            "shaderBufferFloat32AtomicAdd",
        ),
        (
            "compute",
            "EXT_shader_atomic_int64 ARB_gpu_shader_int64",
            "shared uint64_t s; void main() { atomicAdd(s, 1ul); }",
            "shaderSharedInt64Atomics",
        ),
        (
            "compute",
            "KHR_shader_subgroup_arithmetic",
            STORE % ("uint", "v = subgroupAdd(v)"),
            "subgroup.arithmetic",
        ),
        (
            "vertex",
            "KHR_shader_subgroup_vote",
            STORE % ("bool", "v = subgroupAll(v)"),
            "subgroup_stage.vertex",
        ),
        (
            "compute",
            "EXT_null_initializer",
            "shared uint s = {}; void main() { s++; }",
            "shaderZeroInitializeWorkgroupMemory",
        ),
    ],
)
def test_a_use_implies_its_feature(kind, extensions, text, feature):
    found = needs(kind, extensions, text)
    assert feature in found
    assert found <= lookup.requirement_names()


def test_a_plain_shader_needs_only_vulkan():
    text = "layout(binding = 0) readonly buffer B { vec4 v; }; void main() { gl_Position = v; }"
    assert needs("vertex", "", text) <= {"VK_VERSION_1_0"}


def test_state_needs_a_feature_only_away_from_its_default():
    def of(**state):
        return [need.any_of for need in requirements.graphics_needs(Graphics((1, 1), {}, state=state))]

    assert of(lineWidth=1, polygonMode=0, srcColorBlendFactor=14) == []
    assert of(lineWidth=2, srcColorBlendFactor=15) == [("wideLines",), ("dualSrcBlend",)]


@pytest.mark.parametrize("name", ["variablePointer", "VK_KHR_variable_pointer", "vk_khr_maintenance1", ""])
def test_a_misspelt_requirement_is_refused(name):
    with pytest.raises(CaseError, match="is not a Vulkan feature or extension"):
        lookup.check_requirement(name, HERE)


def test_an_extension_newer_than_the_tables_is_let_through():
    assert lookup.check_requirement("VK_EXT_quantum_annealing", HERE) == "VK_EXT_quantum_annealing"
