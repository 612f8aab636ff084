# A module around the instructions in `body`, which 384 invocations run in workgroups of 64.
#
# `body` can use:
#   %global, %local          its invocation's index in the dispatch, and in the workgroup
#   %a, %b, %c               operands of the type ${T}. %a and %b are every pair of edge values, then seeded
#   %dice                    32 seeded bits, for picking an index, a branch or a trip count
#   %coin0, %coin1, %coin2   the lowest three bits of %dice, as Booleans
#   %out0 to %out3           pointers to store its results through
#   %u32_0, %u32_1, ...      small constants
#
# `results` says how many values it stores, and `expected` lists them. There, the names a, b, c and dice are
# the operands of the invocation whose result is being checked.
let:
  scalar: u32
  T: "%${scalar}"
  type: ${scalars[scalar]}

  count: 384  # invocations
  size: 64  # of a workgroup
  local_size: ${size} 1 1

  # `out` holds every invocation's first result, then every invocation's second, and so on. The input buffers
  # repeat in the same way, so that component `i` of each belongs to the same invocation.
  results: 1
  check: {of: out, equals: "${scalar}((${expected},)[i // ${count}])"}

  # For expressions: the module's values of the same names, in the invocation that component `i` belongs to.
  global: (i % ${count})
  local: (i % ${size})
  group_start: (i - i % ${size})
  coin0: (dice & 1)
  coin1: (dice & 2)
  coin2: (dice & 4)

  # The operands' values.
  a_values: ${type.a}
  b_values: ${type.b}
  c_values: ${type.c}
  dice_values: u32(random_bits(3, ${global}))
  dice_index: "%global"  # with %group_start, a whole workgroup gets the same dice

  # Places in the module where a family can add lines.
  capabilities: ""
  interface: ""
  decorations: ""
  definitions: ""
  functions: ""
  variables: ""
  memory_model: Logical GLSL450
  modes: OpExecutionMode %main LocalSize ${local_size}
  env: vulkan1.1
  specialization: {}
  # From SPIR-V 1.4 on, `interface` must list these too.
  buffer_interface: "%a_buffer %b_buffer %c_buffer %dice_buffer %out_buffer"

  # A family with a buffer of its own calls it `data`, decorates %data with `data_binding`, and sets `bind`
  # to `bind_data`.
  bind: &operands {0: a, 1: b, 2: c, 3: dice, 4: out}
  bind_data: {<<: *operands, 5: data}
  data_binding: |
    OpDecorate %data DescriptorSet 0
    OpDecorate %data Binding 5

  # For each scalar: the operands' values, and what the module declares. The floats are normal and finite,
  # since Vulkan lets any instruction lose the others.
  integer: &integer
    a: operand(${scalar}, 0, ${global})
    b: operand(${scalar}, 1, ${global})
    c: ${scalar}(random_bits(2, ${global}))
    capabilities: ""
    extensions: ""
    declaration: ""
  float: &float
    <<: *integer
    a: (random(0, ${global}) + 1) * 100
    b: (random(1, ${global}) + 1) * -10
    c: random(2, ${global}) + 1
  scalars:
    u32: {<<: *integer, bytes: 4}
    i32: {<<: *integer, bytes: 4}
    f32: {<<: *float, bytes: 4}
    u8:
      <<: *integer
      bytes: 1
      capabilities: "OpCapability Int8\nOpCapability StorageBuffer8BitAccess"
      extensions: OpExtension "SPV_KHR_8bit_storage"
      declaration: "%u8 = OpTypeInt 8 0"
    u16:
      <<: *integer
      bytes: 2
      capabilities: "OpCapability Int16\nOpCapability StorageBuffer16BitAccess"
      declaration: "%u16 = OpTypeInt 16 0"
    f16:
      <<: *float
      bytes: 2
      capabilities: "OpCapability Float16\nOpCapability StorageBuffer16BitAccess"
      declaration: "%f16 = OpTypeFloat 16"
    u64: {<<: *integer, bytes: 8, capabilities: OpCapability Int64, declaration: "%u64 = OpTypeInt 64 0"}
    f64: {<<: *float, bytes: 8, capabilities: OpCapability Float64, declaration: "%f64 = OpTypeFloat 64"}

shaders:
  main:
    target_env: ${env}
    spirv: |
      OpCapability Shader
      ${type.capabilities}
      ${capabilities}
      ${type.extensions}
      OpMemoryModel ${memory_model}
      OpEntryPoint GLCompute %main "main" %group_id %local_index ${interface}
      ${modes}
      OpDecorate %group_id BuiltIn WorkgroupId
      OpDecorate %local_index BuiltIn LocalInvocationIndex
      OpDecorate %values ArrayStride ${type.bytes}
      OpDecorate %value_block Block
      OpMemberDecorate %value_block 0 Offset 0
      OpDecorate %words ArrayStride 4
      OpDecorate %word_block Block
      OpMemberDecorate %word_block 0 Offset 0
      OpDecorate %a_buffer DescriptorSet 0
      OpDecorate %a_buffer Binding 0
      OpDecorate %b_buffer DescriptorSet 0
      OpDecorate %b_buffer Binding 1
      OpDecorate %c_buffer DescriptorSet 0
      OpDecorate %c_buffer Binding 2
      OpDecorate %dice_buffer DescriptorSet 0
      OpDecorate %dice_buffer Binding 3
      OpDecorate %out_buffer DescriptorSet 0
      OpDecorate %out_buffer Binding 4
      ${decorations}
      %void = OpTypeVoid
      %action = OpTypeFunction %void
      %bool = OpTypeBool
      %u32 = OpTypeInt 32 0
      %i32 = OpTypeInt 32 1
      %f32 = OpTypeFloat 32
      ${type.declaration}
      %u32x3 = OpTypeVector %u32 3
      %true = OpConstantTrue %bool
      %false = OpConstantFalse %bool
      %u32_0 = OpConstant %u32 0
      %u32_1 = OpConstant %u32 1
      %u32_2 = OpConstant %u32 2
      %u32_3 = OpConstant %u32 3
      %u32_4 = OpConstant %u32 4
      %u32_5 = OpConstant %u32 5
      %u32_7 = OpConstant %u32 7
      %u32_8 = OpConstant %u32 8
      %size = OpConstant %u32 ${size}
      %count = OpConstant %u32 ${count}
      ; Where each result starts in `out`. An unused one starts at 0, since its pointer must be in bounds.
      %start1 = OpConstant %u32 ${count if results > 1 else 0}
      %start2 = OpConstant %u32 ${2 * count if results > 2 else 0}
      %start3 = OpConstant %u32 ${3 * count if results > 3 else 0}
      ; Scopes, and memory semantics.
      %device = OpConstant %u32 1
      %workgroup = OpConstant %u32 2
      %subgroup = OpConstant %u32 3
      %relaxed = OpConstant %u32 0
      %sync_shared = OpConstant %u32 0x108 ; AcquireRelease|WorkgroupMemory
      %values = OpTypeRuntimeArray ${T}
      %value_block = OpTypeStruct %values
      %words = OpTypeRuntimeArray %u32
      %word_block = OpTypeStruct %words
      %ptr_value_block = OpTypePointer StorageBuffer %value_block
      %ptr_word_block = OpTypePointer StorageBuffer %word_block
      %ptr_value = OpTypePointer StorageBuffer ${T}
      %ptr_word = OpTypePointer StorageBuffer %u32
      %ptr_variable = OpTypePointer Function ${T}
      %ptr_input = OpTypePointer Input %u32
      %ptr_input3 = OpTypePointer Input %u32x3
      %group_id = OpVariable %ptr_input3 Input
      %local_index = OpVariable %ptr_input Input
      %a_buffer = OpVariable %ptr_value_block StorageBuffer
      %b_buffer = OpVariable %ptr_value_block StorageBuffer
      %c_buffer = OpVariable %ptr_value_block StorageBuffer
      %dice_buffer = OpVariable %ptr_word_block StorageBuffer
      %out_buffer = OpVariable %ptr_value_block StorageBuffer
      ${definitions}
      ${functions}

      %main = OpFunction %void None %action
      %entry = OpLabel
      ${variables}
      %group_xyz = OpLoad %u32x3 %group_id
      %group = OpCompositeExtract %u32 %group_xyz 0
      %local = OpLoad %u32 %local_index
      %group_start = OpIMul %u32 %group %size
      %global = OpIAdd %u32 %group_start %local
      %index1 = OpIAdd %u32 %global %start1
      %index2 = OpIAdd %u32 %global %start2
      %index3 = OpIAdd %u32 %global %start3
      %out0 = OpAccessChain %ptr_value %out_buffer %u32_0 %global
      %out1 = OpAccessChain %ptr_value %out_buffer %u32_0 %index1
      %out2 = OpAccessChain %ptr_value %out_buffer %u32_0 %index2
      %out3 = OpAccessChain %ptr_value %out_buffer %u32_0 %index3
      %a_at = OpAccessChain %ptr_value %a_buffer %u32_0 %global
      %b_at = OpAccessChain %ptr_value %b_buffer %u32_0 %global
      %c_at = OpAccessChain %ptr_value %c_buffer %u32_0 %global
      %dice_at = OpAccessChain %ptr_word %dice_buffer %u32_0 ${dice_index}
      %a = OpLoad ${T} %a_at
      %b = OpLoad ${T} %b_at
      %c = OpLoad ${T} %c_at
      %dice = OpLoad %u32 %dice_at
      %coin0_bit = OpBitwiseAnd %u32 %dice %u32_1
      %coin1_bit = OpBitwiseAnd %u32 %dice %u32_2
      %coin2_bit = OpBitwiseAnd %u32 %dice %u32_4
      %coin0 = OpINotEqual %bool %coin0_bit %u32_0
      %coin1 = OpINotEqual %bool %coin1_bit %u32_0
      %coin2 = OpINotEqual %bool %coin2_bit %u32_0
      ${body}
      OpReturn
      OpFunctionEnd
buffers:
  a: {type: "${scalar}", count: "${count * results}", init: "${a_values}"}
  b: {type: "${scalar}", count: "${count * results}", init: "${b_values}"}
  c: {type: "${scalar}", count: "${count * results}", init: "${c_values}"}
  dice: {type: u32, count: "${count * results}", init: "${dice_values}"}
  out: {type: "${scalar}", count: "${count * results}"}
steps:
  - dispatch: {groups: "${count // size}", bind: "${bind}", specialization: "${specialization}"}
  - expect: ${check}
