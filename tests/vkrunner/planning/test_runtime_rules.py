"""Each rule, held against a made-up device, and the commonest against the real one."""

import json
from types import SimpleNamespace

import pytest

from spvasm import grammar
from vkrunner.errors import CaseError, Location, NotSupported
from vkrunner.model.case import Case
from vkrunner.model.pipelines import Pipeline, Shader, Stage
from vkrunner.model.plan import MatrixShape
from vkrunner.planning.compiled import Target
from vkrunner.planning.modules import compiler_for, link_module
from vkrunner.planning.runtime import plain
from vkrunner.planning.runtime.rules import RULES, check_stage

HERE = Location("test", 1)
LIMITS = {
    "subgroupSize": 32,
    "maxMeshWorkGroupCount[1]": 2,
    "minTexelOffset": -8,
    "maxTexelOffset": 7,
    "minTexelGatherOffset": -4,
    "maxTexelGatherOffset": 3,
    "minInterpolationOffset": -0.5,
    "maxInterpolationOffset": 0.4375,
    "denormBehaviorIndependence": 0,  # 32_BIT_ONLY
    "roundingModeIndependence": 2,  # NONE
    "maxFragmentInputComponents": 64,
    "maxFragmentCombinedOutputResources": 2,
    "maxTransformFeedbackStreams": 2,
    "maxTransformFeedbackBufferDataStride": 64,
    "maxTransformFeedbackBufferDataSize": 32,
    "transformFeedbackStreamsLinesTriangles": 0,
    "cooperativeMatrixSupportedStages": 0x20,  # compute
}
SHAPES = [
    MatrixShape(16, 8, 32, "f16", "f16", "f32", "f32", False, "Subgroup"),
    MatrixShape(8, 8, 8, "i8", "i8", "i32", "i32", False, "Subgroup"),
]


def verdict(stage, supported=()):
    """The features that the stage needs, or the error that it gets."""
    compiled = compiler_for(stage.shader.language)(
        stage, Pipeline((stage,), HERE), Case(HERE, {}, ()), Target()
    )
    offer = SimpleNamespace(
        supported=dict.fromkeys(supported, ""), shader_limits=LIMITS, matrix_shapes=SHAPES
    )
    try:
        needs = check_stage(
            link_module(stage, compiled, compiled.binary, HERE), offer, Case(HERE, {}, ()), validate=True
        )
        return " ".join(sorted({need.any_of[0] for need in needs}))
    except (CaseError, NotSupported) as error:
        return f"{type(error).__name__}: {error.message}"


def glsl(head, body, kind="compute", extensions="", specialization=None):
    lines = ["#version 460", *(f"#extension GL_{name} : require" for name in extensions.split()), head]
    source = "\n".join([*lines, f"void main() {{ {body}; }}"])
    return Stage(kind, Shader("s", "glsl", source, HERE, "vulkan1.2"), specialization=specialization or {})


def assembly(head="", modes="", declarations="", code="", model="GLCompute"):
    text = f"""OpCapability Shader {head} OpMemoryModel Logical GLSL450
        OpEntryPoint {model} %main "main" {modes}
        %void = OpTypeVoid %action = OpTypeFunction %void %u32 = OpTypeInt 32 0 %f32 = OpTypeFloat 32
        {" ".join(f"%c{n} = OpConstant %u32 {n}" for n in (0, 1, 2, 3, 7, 8, 16, 32))}
        %half = OpConstant %f32 0.5 {declarations}
        %main = OpFunction %void None %action %start = OpLabel {code} OpReturn OpFunctionEnd"""
    return Stage({"GLCompute": "compute", "Fragment": "fragment"}[model], Shader("s", "spirv", text, HERE))


def modes(*given):
    return assembly(modes=" ".join(f"OpExecutionMode %main {mode}" for mode in given))


def matrices(a, b, c, more="", model="GLCompute", width=64):
    types = "%f16 = OpTypeFloat 16 %i8 = OpTypeInt 8 0 %to_u32 = OpTypePointer Workgroup %u32"
    for use, (name, shape) in enumerate(zip("ABC", (a, b, c), strict=True)):
        component, rows, columns = shape.split()
        types += f" %{name} = OpTypeCooperativeMatrixKHR %{component} %c3 %c{rows} %c{columns} %c{use}"
        types += f" %{name}0 = OpConstantNull %{name}"
    code = f"%product = OpCooperativeMatrixMulAddKHR %C %A0 %B0 %C0 {more}"
    declarations = f"{types} %data = OpVariable %to_u32 Workgroup"
    return assembly(
        "OpCapability CooperativeMatrixKHR",
        f"OpExecutionMode %main LocalSize {width} 1 1",
        declarations,
        code,
        model,
    )


def ray(flags="0", least="0", direction="vec3(1)"):
    head = "layout(binding = 0) uniform accelerationStructureEXT scene;"
    body = f"rayQueryEXT q; rayQueryInitializeEXT(q, scene, {flags}, 255, vec3(0), {least}, {direction}, 2)"
    return glsl(head, body, extensions="EXT_ray_query")


def clock(function):
    return glsl(OUT, f"o.x = {function}().x", extensions="ARB_shader_clock EXT_shader_realtime_clock")


def narrow(storage):
    declarations = f"%u8 = OpTypeInt 8 0 %S = OpTypeStruct %u8 %p = OpTypePointer {storage} %S"
    return assembly("OpCapability Int8", "", f"{declarations} %v = OpVariable %p {storage}")


def fast_math(flags):
    mode = f"OpDecorate %sum FPFastMathMode {flags}"
    return assembly("OpCapability FloatControls2", mode, "", "%sum = OpFAdd %f32 %half %half")


OUT = "layout(binding = 1) buffer B { vec4 o; };"
SAMPLES = f"layout(binding = 0) uniform sampler2D t; layout(binding = 2) uniform sampler2DShadow d; {OUT}"
VARYING = "layout(location = 0) in vec4 v; layout(location = 0) out vec4 o;"
STREAMS = "layout(points) in; layout(%s, max_vertices = 2) out;"
FEEDBACK = "layout(location = 0, xfb_buffer = 0, xfb_offset = %d, xfb_stride = %d) out vec4 o;"
HALVES = ("f16 16 32", "f16 32 8", "f32 16 8")
BYTES = ("i8 8 8", "i8 8 8", "u32 8 8")
SIGNED = "|".join(f"Matrix{name}SignedComponentsKHR" for name in ("A", "B", "C", "Result"))
GATHER_BY_CONSTANT = (
    f"layout(constant_id = 0) const int k = 0; {SAMPLES}",
    "o = textureGatherOffset(t, vec2(0), ivec2(k, 0))",
)


@pytest.mark.parametrize(
    ("stage", "wanted"),
    [
        (glsl(SAMPLES, "o = texelFetchOffset(t, ivec2(0), 0, ivec2(-8, 7))"), ""),
        (glsl(SAMPLES, "o = textureGatherOffset(t, vec2(0), ivec2(-4, 3), 1)"), ""),
        (glsl(SAMPLES, "o = textureGatherOffset(t, vec2(0), ivec2(o.xy))"), ""),
        (glsl(SAMPLES, "o = textureGatherOffset(t, vec2(0), ivec2(0, 4), 1)"), "maxTexelGatherOffset is 3"),
        (glsl(SAMPLES, "o = textureGatherOffset(d, vec2(0), 0.5, ivec2(-5))"), "minTexelGatherOffset is -4"),
        (
            glsl(
                SAMPLES,
                "o = textureGatherOffsets(t, vec2(0), ivec2[](ivec2(0), ivec2(0), ivec2(0), ivec2(5)))",
            ),
            "is 5, and the device's maxTexelGatherOffset",
        ),
        (glsl(*GATHER_BY_CONSTANT), ""),
        (glsl(*GATHER_BY_CONSTANT, specialization={0: -6}), "is -6, and the device's minTexelGatherOffset"),
        (glsl(VARYING, "o = interpolateAtOffset(v, vec2(-0.5, 0.25))", "fragment"), ""),
        (glsl(VARYING, "o = interpolateAtOffset(v, vec2(0, 0.5))", "fragment"), "maxInterpolationOffset"),
        (glsl(VARYING.replace("0) in", "15) in"), "o = v", "fragment"), ""),
        (glsl(VARYING.replace("0) in", "16) in"), "o = v", "fragment"), "maxFragmentInputComponents"),
        (
            glsl(VARYING + "layout(binding = 0) buffer B { vec4 w; } b[2];", "o = b[1].w = v", "fragment"),
            "is 3, and the device's maxFragmentCombinedOutputResources",
        ),
        (glsl(STREAMS % "points", "EmitStreamVertex(0); EmitStreamVertex(1)", "geometry"), ""),
        (glsl(STREAMS % "points", "EmitStreamVertex(2)", "geometry"), "maxTransformFeedbackStreams is 2"),
        (
            glsl(STREAMS % "line_strip", "EmitStreamVertex(0); EmitStreamVertex(1)", "geometry"),
            "transformFeedbackStreamsLinesTriangles",
        ),
        (glsl(FEEDBACK % (16, 64), "o = vec4(0)", "vertex"), ""),
        (glsl(FEEDBACK % (16, 68), "o = vec4(0)", "vertex"), "maxTransformFeedbackBufferDataStride"),
        (glsl(FEEDBACK % (20, 64), "o = vec4(0)", "vertex"), "maxTransformFeedbackBufferDataSize"),
        (modes("DenormPreserve 32", "DenormFlushToZero 16"), ""),
        (modes("DenormPreserve 64", "DenormFlushToZero 16"), "denormBehaviorIndependence is 32_BIT_ONLY"),
        (modes("RoundingModeRTZ 32", "RoundingModeRTZ 16"), ""),
        (modes("RoundingModeRTE 32", "RoundingModeRTZ 16"), "roundingModeIndependence is NONE"),
        (modes("SubgroupUniformControlFlowKHR"), "shaderSubgroupUniformControlFlow"),
        (modes("StencilRefLessBackAMD"), "shaderEarlyAndLateFragmentTests"),
        (fast_math("NotNaN|NotInf|NSZ"), ""),
        (fast_math("NotNaN|NotInf"), "shaderSignedZeroInfNanPreserveFloat32"),
        (assembly(code="%sum = OpFmaKHR %f32 %half %half %half"), "shaderFmaFloat32"),
        (narrow("Private"), ""),
        (narrow("PushConstant"), "storagePushConstant8"),
        (narrow("Input"), "CaseError: Vulkan allows no 8-bit data"),
        (clock("clock2x32ARB"), "shaderSubgroupClock"),
        (clock("clockRealtime2x32EXT"), "shaderDeviceClock"),
        (assembly(code="%x = OpGroupNonUniformBroadcast %u32 %c3 %c1 %c2"), ""),
        (
            assembly(code="%id = OpIAdd %u32 %c1 %c1 %x = OpGroupNonUniformBroadcast %u32 %c3 %c1 %id"),
            "subgroupBroadcastDynamicId",
        ),
        (assembly(code="%x = OpGroupNonUniformRotateKHR %u32 %c3 %c1 %c1"), ""),
        (
            assembly(code="%x = OpGroupNonUniformRotateKHR %u32 %c3 %c1 %c1 %c2"),
            "shaderSubgroupRotateClustered",
        ),
        (matrices(*HALVES), ""),
        (matrices(*HALVES, width=8), "the workgroup is 8 wide, and the device's subgroupSize is 32"),
        (assembly(code="OpEmitMeshTasksEXT %c16 %c2 %c1 %next = OpLabel"), ""),
        (assembly(code="OpEmitMeshTasksEXT %c1 %c3 %c1 %next = OpLabel"), "maxMeshWorkGroupCount[1] is 2"),
        (matrices(*HALVES, model="Fragment"), "cooperativeMatrixSupportedStages"),
        (
            matrices("f16 16 16", "f16 16 8", "f32 16 8"),
            "NotSupported: the device lists no 16x16 f16 A matrix",
        ),
        (matrices("f16 16 32", "f16 32 8", "f16 16 8"), "lists no 16x8 f16 accumulator matrix"),
        (matrices(*BYTES, SIGNED), ""),
        (matrices(*BYTES), "lists no product 8x8 u8 * 8x8 u8"),
        (matrices(*BYTES, SIGNED + "|SaturatingAccumulationKHR"), "lists no saturating product"),
        (matrices(*HALVES, "%m = OpCooperativeMatrixLoadKHR %A %data %c0 %c16"), ""),
        (
            matrices(*HALVES, "OpCooperativeMatrixStoreKHR %data %C0 %c0 %c7"),
            "28 bytes, and must be a multiple",
        ),
        (ray("gl_RayFlagsOpaqueEXT | gl_RayFlagsCullBackFacingTrianglesEXT", "2"), ""),
        (ray("gl_RayFlagsOpaqueEXT | gl_RayFlagsCullOpaqueEXT"), "CaseError: a ray may have only one"),
        (ray(least="-1"), "CaseError: a ray's Tmin and Tmax must be 0 or more"),
        (ray(least="3"), "CaseError: a ray's Tmin must not be above"),
        (ray(direction="vec3(1.0 / 0.0)"), "CaseError: a ray's origin and direction must be finite"),
        (
            assembly(
                declarations="%I = OpTypeImage %u32 2D 0 0 0 2 Rg32ui %i = OpUndef %I",
                code="OpImageWrite %i %c0 %c1",
            ),
            "CaseError: OpImageWrite gives 1 of the 2 components",
        ),
        (
            assembly(
                modes="OpExecutionMode %main OutputVertices 3 OpExecutionMode %main OutputPrimitivesEXT 1",
                code="OpSetMeshOutputsEXT %c3 %c2",
            ),
            "sets 2, and OutputPrimitivesEXT is 1",
        ),
    ],
)
def test_a_rule(stage, wanted):
    found = verdict(stage)
    assert wanted in found if wanted else found == ""


def test_the_scope_device_needs_its_feature_once_the_memory_model_is_enabled():
    stage = assembly(code="OpMemoryBarrier %c1 %c0")
    assert verdict(stage) == ""
    assert verdict(stage, ["vulkanMemoryModel"]) == "vulkanMemoryModelDeviceScope"


def test_uniform_control_flow_asks_for_the_stage_by_vulkans_name():
    source = """#version 460
        #extension GL_EXT_ray_tracing : require
        #extension GL_EXT_subgroup_uniform_control_flow : require
        void main() [[subgroup_uniform_control_flow]] {}"""
    stage = Stage("ray_generation", Shader("s", "glsl", source, HERE, "vulkan1.2"))
    assert "subgroup_stage.raygen" in verdict(stage)


def test_an_offset_beyond_the_devices_limit_is_not_supported(run_text):
    source = glsl(SAMPLES, "o = textureGatherOffset(t, vec2(0), ivec2(0, 1000))").shader.source
    outcome = run_text(f"""
shaders: {{main: {{glsl: {json.dumps(source)}}}}}
images: {{t: {{format: R32_SFLOAT, size: [1, 1], init: 1}}}}
samplers: {{s: {{}}}}
buffers: {{b: {{type: f32, count: 4}}}}
steps:
  - dispatch: {{groups: 1, bind: {{0: {{resource: t, sampler: s}}, 1: b}}}}
  - expect: {{of: b, equals: 1}}
""")
    assert outcome.status == "NotSupported"
    assert "OpImageGather is 1000, and the device's maxTexelGatherOffset is" in outcome.message


def test_a_plain_module_triggers_no_rule():
    for trigger in {trigger for rule in RULES for trigger in rule.triggers}:
        assert trigger not in plain.CAPABILITIES_AND_MODES | {"GLCompute"}
        if trigger.startswith("Op") and not trigger.startswith("OpImage"):
            needed = grammar.table("Op").by_name[trigger].capabilities
            assert needed and plain.CAPABILITIES_AND_MODES.isdisjoint(needed), trigger


@pytest.mark.parametrize(("skipped", "status"), [("Triangles", "Pass"), ("AABB", "Error")])
def test_a_ray_must_not_skip_what_its_pipeline_has_left(run_text, skipped, status):
    head = f"""layout(primitive_culling); layout(location = 0) rayPayloadEXT uint payload;
        layout(binding = 0) uniform accelerationStructureEXT scene; {OUT}"""
    body = (
        f"traceRayEXT(scene, gl_RayFlagsSkip{skipped}EXT, 255, 0, 0, 0, vec3(0), 0, vec3(1), 1, 0); o.x = 1"
    )
    rays = glsl(head, body, extensions="EXT_ray_tracing EXT_ray_flags_primitive_culling").shader.source
    miss = glsl("", "", extensions="EXT_ray_tracing").shader.source
    outcome = run_text(f"""
shaders: {{rays: {{glsl: {json.dumps(rays)}}}, nothing: {{glsl: {json.dumps(miss)}}}}}
scenes: {{world: [{{triangles: [0, 0, 9, 1, 0, 9, 0, 1, 9]}}]}}
buffers: {{b: {{type: f32, count: 4}}}}
steps:
  - trace: {{size: 1, generation: rays, miss: nothing, flags: skip_triangles, bind: {{0: world, 1: b}}}}
  - expect: {{of: b, at: 0, equals: [1]}}
""")
    if outcome.status == "NotSupported":
        pytest.skip(outcome.message)
    assert outcome.status == status, outcome.message
    assert ("together skip both" in outcome.message) == (status == "Error")
