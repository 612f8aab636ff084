# A module around `body`, which 384 invocations run in workgroups of 64.
#
# The body has %n, its global index, and %local; the operands %a and %b (every pair of edge values, then
# seeded ones) and %c (seeded), all of the scalar type `t`; and %s, 32 seeded bits to choose by, whose
# lowest three are also %p, %q and %r. It stores `results` values through %out0, %out1 and so on, and
# `expected` lists them. The inputs repeat for each result, so that `a` there is the invocation's %a.
let:
  t: u32
  type: ${scalars[t]}
  count: 384
  size: 64
  local_size: ${size} 1 1
  results: 1
  n: (i % ${count})
  local: (i % ${size})
  first: (i - i % ${size})
  p: (s & 1)
  q: (s & 2)
  r: (s & 4)
  a_values: ${type.a}
  b_values: ${type.b}
  c_values: ${type.c}
  s_values: u32(random_bits(3, ${n}))
  s_index: "%n"
  env: vulkan1.1
  capabilities: ""
  memory_model: Logical GLSL450
  interface: ""
  buffer_interface: "%a_buffer %b_buffer %c_buffer %s_buffer %out_buffer"
  modes: OpExecutionMode %main LocalSize ${local_size}
  decorations: ""
  definitions: ""
  functions: ""
  variables: ""
  specialization: {}
  bind: &operands {0: a, 1: b, 2: c, 3: s, 4: out}
  bind_data: {<<: *operands, 5: data}
  data_binding: "OpDecorate %data DescriptorSet 0\nOpDecorate %data Binding 5"
  check: {of: out, equals: "${t}((${expected},)[i // ${count}])"}

  # Floats are normal and finite: Vulkan lets any instruction lose the others.
  integer: &integer
    a: operand(${t}, 0, ${n})
    b: operand(${t}, 1, ${n})
    c: ${t}(random_bits(2, ${n}))
    capabilities: ""
    extensions: ""
    declaration: ""
  float: &float
    <<: *integer
    a: (random(0, ${n}) + 1) * 100
    b: (random(1, ${n}) + 1) * -10
    c: random(2, ${n}) + 1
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
      OpDecorate %s_buffer DescriptorSet 0
      OpDecorate %s_buffer Binding 3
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
      %k0 = OpConstant %u32 0
      %k1 = OpConstant %u32 1
      %k2 = OpConstant %u32 2
      %k3 = OpConstant %u32 3
      %k4 = OpConstant %u32 4
      %k5 = OpConstant %u32 5
      %k7 = OpConstant %u32 7
      %k8 = OpConstant %u32 8
      %size = OpConstant %u32 ${size}
      %count = OpConstant %u32 ${count}
      %start1 = OpConstant %u32 ${1 % results * count} ; even an unused pointer must be in bounds
      %start2 = OpConstant %u32 ${2 % results * count}
      %start3 = OpConstant %u32 ${3 % results * count}
      %device = OpConstant %u32 1
      %workgroup = OpConstant %u32 2
      %subgroup = OpConstant %u32 3
      %relaxed = OpConstant %u32 0
      %sync_shared = OpConstant %u32 0x108
      %values = OpTypeRuntimeArray %${t}
      %value_block = OpTypeStruct %values
      %words = OpTypeRuntimeArray %u32
      %word_block = OpTypeStruct %words
      %to_value_block = OpTypePointer StorageBuffer %value_block
      %to_word_block = OpTypePointer StorageBuffer %word_block
      %to_value = OpTypePointer StorageBuffer %${t}
      %to_word = OpTypePointer StorageBuffer %u32
      %to_variable = OpTypePointer Function %${t}
      %to_input = OpTypePointer Input %u32
      %to_input3 = OpTypePointer Input %u32x3
      %group_id = OpVariable %to_input3 Input
      %local_index = OpVariable %to_input Input
      %a_buffer = OpVariable %to_value_block StorageBuffer
      %b_buffer = OpVariable %to_value_block StorageBuffer
      %c_buffer = OpVariable %to_value_block StorageBuffer
      %s_buffer = OpVariable %to_word_block StorageBuffer
      %out_buffer = OpVariable %to_value_block StorageBuffer
      ${definitions}
      ${functions}

      %main = OpFunction %void None %action
      %entry = OpLabel
      ${variables}
      %group_xyz = OpLoad %u32x3 %group_id
      %group = OpCompositeExtract %u32 %group_xyz 0
      %local = OpLoad %u32 %local_index
      %first = OpIMul %u32 %group %size
      %n = OpIAdd %u32 %first %local
      %n1 = OpIAdd %u32 %n %start1
      %n2 = OpIAdd %u32 %n %start2
      %n3 = OpIAdd %u32 %n %start3
      %out0 = OpAccessChain %to_value %out_buffer %k0 %n
      %out1 = OpAccessChain %to_value %out_buffer %k0 %n1
      %out2 = OpAccessChain %to_value %out_buffer %k0 %n2
      %out3 = OpAccessChain %to_value %out_buffer %k0 %n3
      %a_at = OpAccessChain %to_value %a_buffer %k0 %n
      %b_at = OpAccessChain %to_value %b_buffer %k0 %n
      %c_at = OpAccessChain %to_value %c_buffer %k0 %n
      %s_at = OpAccessChain %to_word %s_buffer %k0 ${s_index}
      %a = OpLoad %${t} %a_at
      %b = OpLoad %${t} %b_at
      %c = OpLoad %${t} %c_at
      %s = OpLoad %u32 %s_at
      %p_bit = OpBitwiseAnd %u32 %s %k1
      %q_bit = OpBitwiseAnd %u32 %s %k2
      %r_bit = OpBitwiseAnd %u32 %s %k4
      %p = OpINotEqual %bool %p_bit %k0
      %q = OpINotEqual %bool %q_bit %k0
      %r = OpINotEqual %bool %r_bit %k0
      ${body}
      OpReturn
      OpFunctionEnd
buffers:
  a: {type: "${t}", count: "${count * results}", init: "${a_values}"}
  b: {type: "${t}", count: "${count * results}", init: "${b_values}"}
  c: {type: "${t}", count: "${count * results}", init: "${c_values}"}
  s: {type: u32, count: "${count * results}", init: "${s_values}"}
  out: {type: "${t}", count: "${count * results}"}
steps:
  - dispatch: {groups: "${count // size}", bind: "${bind}", specialization: "${specialization}"}
  - expect: ${check}
