import random

import pytest

import spvasm
from spvasm.interface import Attribute, Dimension, ImageType, Member, Scalar, SpecConstant, Struct

UINT, FLOAT, DOUBLE = Scalar("uint", 32), Scalar("float", 32), Scalar("float", 64)
COMMON = """
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%int = OpTypeInt 32 1
%float = OpTypeFloat 32
%double = OpTypeFloat 64
%uint3 = OpTypeVector %uint 3
%float3 = OpTypeVector %float 3
%matrix = OpTypeMatrix %float3 2
%procedure = OpTypeFunction %void
%zero = OpConstant %uint 0
%one = OpConstant %uint 1
%two = OpConstant %uint 2
%true = OpConstantTrue %bool
"""
BLOCK = """
%array = OpTypeRuntimeArray %uint
%Block = OpTypeStruct %array
%to_Block = OpTypePointer StorageBuffer %Block
%to_uint = OpTypePointer StorageBuffer %uint
"""


def reflect(declarations, body="", model="GLCompute", interface="", functions="", specialization=None):
    """Reflection does not mind the order of sections, so decorations stand beside what they decorate."""
    text = f"""OpEntryPoint {model} %main "main" {interface} {COMMON} {declarations}
        %main = OpFunction %void None %procedure %entry = OpLabel {body} OpReturn OpFunctionEnd {functions}"""
    return spvasm.reflect(spvasm.assemble(text), specialization or {})


def variable(name, storage, type_, *decorations):
    lines = [f"%to_{name} = OpTypePointer {storage} {type_}", f"%{name} = OpVariable %to_{name} {storage}"]
    return "\n".join(["", *lines, *(f"OpDecorate %{name} {each}" for each in decorations), ""])


def buffers(*names):
    declare = '%{0} = OpVariable %to_Block StorageBuffer OpName %{0} "{0}" OpDecorate %{0} Binding {1}\n'
    return BLOCK + "".join(declare.format(name, binding) for binding, name in enumerate(names))


def test_a_kernel(sample):
    reflection = spvasm.reflect(spvasm.assemble(sample, "spv1.5"))
    (values,) = reflection.descriptors
    assert values[:10] == (0, 1, "storage_buffer", "values", 1, 0, None, True, False, False)
    (entry,) = reflection.entry_points
    assert reflection[:2] == ((1, 5), {"Shader", "Int64", "Float16"})
    assert reflection.specialization == {7: UINT}
    assert entry[:5] == ("main", "GLCompute", {"LocalSize": (8, 1, 1)}, (8, 1, 1), (values,))
    assert entry.builtins == {"GlobalInvocationId"}
    assert {"OpPhi", "OpSwitch"} <= entry.opcodes
    assert "OpConstant" not in entry.opcodes


def test_only_the_call_tree_uses_descriptors():
    function = (
        "%{0} = OpFunction %void None %procedure %{0}_1 = OpLabel %{0}_2 = OpLoad %Block %{1} OpFunctionEnd "
    )
    functions = function.format("called", "b") + function.format("idle", "c")
    # Between them, these literals equal the id of every variable.
    literals = f"%x = OpCompositeExtract %uint %zero {' '.join(map(str, range(40)))}"
    reflection = reflect(
        buffers("a", "b", "c"), f"%y = OpFunctionCall %void %called {literals}", functions=functions
    )
    assert [each.name for each in reflection.entry_points[0].descriptors] == ["b"]
    assert [each.name for each in reflection.descriptors] == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("type_", "kind"),
    [
        ("OpTypeSampler", "sampler"),
        ("OpTypeImage %float 2D 0 0 0 1 Unknown", "sampled_image"),
        ("OpTypeImage %float 2D 0 0 0 2 Rgba8", "storage_image"),
        ("OpTypeImage %float Buffer 0 0 0 1 Unknown", "uniform_texel_buffer"),
        ("OpTypeImage %float Buffer 0 0 0 2 R32f", "storage_texel_buffer"),
        ("OpTypeImage %float SubpassData 0 0 0 2 Unknown", "input_attachment"),
        ("OpTypeSampledImage %cube", "combined_image_sampler"),
        ("OpTypeSampledImage %texels", "uniform_texel_buffer"),
        ("OpTypeAccelerationStructureKHR", "acceleration_structure"),
    ],
)
def test_descriptor_kinds(type_, kind):
    types = f"""%cube = OpTypeImage %uint Cube 1 1 0 1 Unknown
        %texels = OpTypeImage %uint Buffer 0 0 0 1 Unknown
        %type = {type_} %pair = OpTypeArray %type %two"""
    (found,) = reflect(
        types + variable("v", "UniformConstant", "%pair", "DescriptorSet 3", "Binding 4")
    ).descriptors
    assert found[:5] == (3, 4, kind, "", 2)
    assert found.writable == kind.startswith("storage")
    if kind == "combined_image_sampler":
        assert found.image == ImageType("Cube", True, False, "Unknown", UINT, True)


def test_decoration_groups():
    declarations = f"""
        %Block = OpTypeStruct %uint %uint {variable("v", "Uniform", "%Block")}
        OpDecorate %whole Binding 5 %whole = OpDecorationGroup OpGroupDecorate %whole %v
        OpDecorate %kind BufferBlock %kind = OpDecorationGroup OpGroupDecorate %kind %Block
        OpDecorate %part NonWritable %part = OpDecorationGroup OpGroupMemberDecorate %part %Block 0 %Block 1
        OpDecorate %place Offset 12 %place = OpDecorationGroup OpGroupMemberDecorate %place %Block 1"""
    (found,) = reflect(declarations).descriptors
    assert found[:10] == (0, 5, "storage_buffer", "", 1, 16, None, False, False, False)
    assert [member.offset for member in found.block.members] == [0, 12]


@pytest.mark.parametrize(
    ("member", "order", "size"),
    [
        ("%float3", "ColMajor", 12),
        ("%matrix", "ColMajor", 16 + 12),
        ("%matrix", "RowMajor", 2 * 16 + 8),
        ("%matrices", "RowMajor", 64 + 2 * 16 + 8),
        ("%endless", "ColMajor", 0),
        ("%address", "ColMajor", 8),
    ],
)
def test_block_sizes(member, order, size):
    declarations = f"""
        %matrices = OpTypeArray %matrix %two OpDecorate %matrices ArrayStride 64
        %endless = OpTypeRuntimeArray %uint
        %address = OpTypePointer PhysicalStorageBuffer %Block
        %Block = OpTypeStruct {member} %uint
        OpMemberDecorate %Block 0 Offset 32 OpMemberDecorate %Block 1 Offset 0
        OpMemberDecorate %Block 0 MatrixStride 16 OpMemberDecorate %Block 0 {order}"""
    declarations += variable("u", "Uniform", "%Block", "Binding 0") + variable("p", "PushConstant", "%Block")
    reflection = reflect(declarations, "%x = OpLoad %Block %p")
    assert reflection.descriptors[0].size == reflection.entry_points[0].push_constant_size == 32 + size


@pytest.mark.parametrize(
    ("operation", "given", "value"),
    [
        ("IMul %n %two", None, 12),
        ("IMul %n %two", 50, 100),
        ("ISub %zero %n", 0xFFFFFFFD, 3),
        ("SDiv %minus7 %n", 0xFFFFFFFE, 3),
        ("SMod %minus7 %n", 5, 3),
        ("SRem %n %minus7", 9, 2),
        ("UDiv %two %n", 0, 0),
        ("ShiftLeftLogical %one %n", 4, 16),
        ("ShiftRightArithmetic %minus7 %n", 1, 0xFFFFFFFC),
        ("Select %negative %one %two", 0x80000000, 1),
        ("Select %negative %one %two", 1, 2),
        ("CompositeExtract %doubled 1", 21, 42),
        ("CompositeExtract %shuffled 0", 21, 21),
        ("CompositeExtract %inserted 2", 21, 21),
    ],
)
def test_sizes_follow_specialization(operation, given, value):
    declarations = f"""
        %n = OpSpecConstant %uint 6 OpDecorate %n SpecId 3
        %minus7 = OpConstant %int -7
        %negative = OpSpecConstantOp %bool SLessThan %n %zero
        %vector = OpSpecConstantComposite %uint3 %one %n %two
        %null = OpConstantNull %uint3
        %doubled = OpSpecConstantOp %uint3 IAdd %vector %vector
        %shuffled = OpSpecConstantOp %uint3 VectorShuffle %null %vector 4 0 0xFFFFFFFF
        %inserted = OpSpecConstantOp %uint3 CompositeInsert %n %null 2
        %size = OpSpecConstantOp %uint {operation}
        %array = OpTypeArray %float3 %size {variable("shared", "Workgroup", "%array")}
        OpExecutionModeId %main LocalSizeId %size %one %two"""
    specialization = {} if given is None else {3: given}
    (entry,) = reflect(declarations, "%x = OpLoad %array %shared", specialization=specialization).entry_points
    assert (entry.local_size, entry.workgroup_memory) == ((value, 1, 2), 16 * value)


def test_the_builtin_overrides_the_local_size_after_a_long_chain():
    chain = "".join(f"%n{step + 1} = OpSpecConstantOp %uint IAdd %n{step} %one\n" for step in range(3000))
    declarations = f"""%n0 = OpSpecConstant %uint 1 {chain} OpExecutionMode %main LocalSize 9 9 9
        %size = OpSpecConstantComposite %uint3 %n3000 %two %one OpDecorate %size BuiltIn WorkgroupSize"""
    assert reflect(declarations).entry_points[0].local_size == (3001, 2, 1)


@pytest.mark.parametrize(
    ("body", "measured"),
    [
        ("%p = OpCopyObject %to_Block %b", "b"),
        ("%p = OpSelect %to_Block %true %a %c", "ac"),
        ("%p = OpPhi %to_Block %a %entry %p %entry", "a"),
        ("%p = OpFunctionCall %to_Block %second %a %b", "b"),
        ("%slot = OpVariable %to_slot Function %a OpStore %slot %c %p = OpLoad %to_Block %slot", "ac"),
    ],
)
def test_measured_follows_pointers(body, measured):
    second = """%second = OpFunction %to_Block None %procedure
        %x = OpFunctionParameter %to_Block %y = OpFunctionParameter %to_Block
        OpReturnValue %y OpFunctionEnd"""
    declarations = buffers("a", "b", "c") + "%to_slot = OpTypePointer Function %to_Block"
    reflection = reflect(declarations, f"{body} %n = OpArrayLength %uint %p 0", functions=second)
    assert "".join(each.name for each in reflection.descriptors if each.measured) == measured


def test_uses_that_need_features():
    declarations = f"""%image = OpTypeImage %uint 2D 0 0 0 2 R32ui %to_texel = OpTypePointer Image %uint
        {variable("plain", "UniformConstant", "%image", "Binding 0")}
        {variable("counted", "UniformConstant", "%image", "Binding 1")}
        %to_double = OpTypePointer Workgroup %double %null = OpConstantNull %double
        %shared = OpVariable %to_double Workgroup %null"""
    body = """%texel = OpImageTexelPointer %to_texel %counted %zero %zero
        %old = OpAtomicIAdd %uint %texel %one %zero %one OpAtomicStore %shared %one %zero %null
        %x = OpUndef %float3 %first = OpGroupNonUniformBroadcastFirst %float3 %two %x"""
    reflection = reflect(declarations, body)
    assert [each.atomic for each in reflection.descriptors] == [False, True]
    assert reflection.atomics == {("OpAtomicIAdd", "Image", UINT), ("OpAtomicStore", "Workgroup", DOUBLE)}
    assert reflection.subgroup_types == {FLOAT}
    assert reflection.initializes_workgroup_memory


def test_attributes_take_their_locations():
    declarations = "%double3 = OpTypeVector %double 3 %Mixed = OpTypeStruct %double3 %matrix %uint"
    declarations += " OpMemberDecorate %Mixed 2 Location 9 %vertices = OpTypeArray %float3 %two"
    declarations += variable("in", "Input", "%vertices", "Location 1")
    declarations += variable("out", "Output", "%Mixed", "Location 2")
    (entry,) = reflect(declarations, model="Geometry", interface="%in %out").entry_points
    assert entry.inputs == (Attribute(1, FLOAT, 3),)
    assert entry.outputs == ((2, DOUBLE, 3), (4, FLOAT, 3), (5, FLOAT, 3), (9, UINT, 1))
    assert entry.local_size is None


@pytest.mark.parametrize(
    ("body", "builtins"),
    [
        ("", set()),
        ("%p = OpAccessChain %to_in %in %zero %one", {"PointSize"}),
        ("%p = OpAccessChain %to_in %in %one", {"Position", "PointSize"}),
    ],
)
def test_only_accessed_members_are_builtins(body, builtins):
    declarations = f"""%Vertex = OpTypeStruct %float3 %float %vertices = OpTypeArray %Vertex %two
        OpMemberDecorate %Vertex 0 BuiltIn Position OpMemberDecorate %Vertex 1 BuiltIn PointSize
        {variable("in", "Input", "%vertices")}"""
    (entry,) = reflect(declarations, body, model="Geometry", interface="%in").entry_points
    assert (entry.builtins, entry.inputs) == (builtins, ())


def test_types_that_double_at_each_level_are_measured_once():
    types = "".join(f"%t{depth + 1} = OpTypeStruct %t{depth} %t{depth}\n" for depth in range(255))
    declarations = "%t0 = OpTypeStruct %uint\n" + types + variable("v", "Workgroup", "%t255")
    assert reflect(declarations, "%x = OpLoad %t255 %v").entry_points[0].workgroup_memory == 4 << 255
    with pytest.raises(spvasm.Error, match="more than 4096 locations"):
        reflect(declarations.replace("Workgroup", "Input") + "OpDecorate %v Location 0", interface="%v")


def test_a_type_that_contains_itself():
    with pytest.raises(spvasm.Error, match="contain themselves"):
        reflect("%Block = OpTypeStruct %Block" + variable("v", "Uniform", "%Block", "Binding 0"))


def test_malformed_modules_raise_only_our_error(sample):
    choose, original, refused = random.Random(1), spvasm.assemble(sample), 0
    for _ in range(2000):
        binary = bytearray(original)
        for _ in range(3):
            binary[choose.randrange(0, len(binary), 2)] = choose.randrange(64)
        try:
            spvasm.reflect(bytes(binary))
        except spvasm.Error:
            refused += 1
    assert 100 < refused < 1900


def test_members_of_a_block():
    declarations = """
        %Light = OpTypeStruct %float3 %matrix OpName %Light "Light"
        OpMemberName %Light 0 "color" OpMemberDecorate %Light 0 Offset 0
        OpMemberName %Light 1 "turn" OpMemberDecorate %Light 1 Offset 16
        OpMemberDecorate %Light 1 RowMajor OpMemberDecorate %Light 1 MatrixStride 8
        %pair = OpTypeArray %Light %two OpDecorate %pair ArrayStride 48
        %pairs = OpTypeRuntimeArray %pair OpDecorate %pairs ArrayStride 96
        %address = OpTypePointer PhysicalStorageBuffer %Scene
        %Scene = OpTypeStruct %address %pairs OpName %Scene "Scene"
        OpMemberDecorate %Scene 0 Offset 8
        OpMemberName %Scene 1 "lights" OpMemberDecorate %Scene 1 Offset 32"""
    declarations += variable("v", "StorageBuffer", "%Scene", "Binding 0")
    declarations += variable("p", "PushConstant", "%Light")
    reflection = reflect(declarations, "%x = OpLoad %Light %p")
    color = Member("color", 0, 12, (), FLOAT, 3, 1, 0, False, False, None)
    light = Struct("Light", 40, (color, Member("turn", 16, 24, (), FLOAT, 3, 2, 8, True, False, None)))
    address = Member("", 8, 8, (), Scalar("uint", 64), 1, 1, 0, False, True, None)
    lights = Member("lights", 32, 0, (Dimension(0, 96), Dimension(2, 48)), None, 1, 1, 0, False, False, light)
    assert reflection.descriptors[0].block == Struct("Scene", 32, (address, lights))
    assert reflection.entry_points[0].push_constants == light


def test_a_block_that_doubles_at_each_level_is_refused():
    types = "".join(f"%t{depth + 1} = OpTypeStruct %t{depth} %t{depth}\n" for depth in range(100))
    with pytest.raises(spvasm.Error, match="more than 1048576 members"):
        reflect("%t0 = OpTypeStruct %uint\n" + types + variable("v", "Uniform", "%t100", "Binding 0"))


def test_specialization_constants_have_names_and_defaults():
    declarations = """%short = OpTypeInt 16 1
        %a = OpSpecConstant %short -3 OpDecorate %a SpecId 9 OpName %a "shift"
        %b = OpSpecConstant %double 0.1 OpDecorate %b SpecId 2
        %c = OpSpecConstantTrue %bool OpDecorate %c SpecId 4"""
    assert reflect(declarations, specialization={9: 1}).constants == (
        SpecConstant(2, "", DOUBLE, 0.1),
        SpecConstant(4, "", Scalar("bool", 32), True),
        SpecConstant(9, "shift", Scalar("int", 16), -3),
    )


def test_many_variables_in_one_function():
    names = [f"b{number}" for number in range(200)]
    body = "".join(f"%x{name} = OpLoad %Block %{name}\n" for name in names[::2])
    assert [each.name for each in reflect(buffers(*names), body).entry_points[0].descriptors] == names[::2]
