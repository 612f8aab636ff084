# A module in which each invocation computes out[index] = operation(a[index], b[index], c[index]).
#
# A family must give:
#   scalar   the type that it works on, such as u16
#   op, on   the opcode and its operands; or `code`, any instructions that make %result of %a, %b and %c
#   result   the expected value, as an expression of the buffers a, b and c
#
# It may override anything below. docs/suite.md has an example.
include: types.inc.yaml
let:
  # The operation, and how it is checked.
  on: "%a %b"
  code: "%result = ${op} ${Out} ${on}"
  checks:
    - expect: {of: out, equals: "${out_scalar}(${result})"}

  # The operands' values. integer.inc.yaml and float.inc.yaml define `any_a` and `any_b`, which are long
  # lists of test values; `a_index` and its twins say which of them component `i` gets.
  a: ${any_a}
  b: ${any_b}
  c: 0
  a_index: i
  b_index: i
  c_index: i

  # The launch. With a `group_size` of 1 and WorkgroupId as `index`, the compiler knows that the operands
  # are uniform.
  count: 512
  group_size: 64
  index: GlobalInvocationId

  # Operands and result are all vectors of `n` scalars, unless a family gives one of them another type.
  n: 1
  a_scalar: ${scalar}
  b_scalar: ${scalar}
  c_scalar: ${scalar}
  out_scalar: ${scalar}
  a_n: ${n}
  b_n: ${n}
  c_n: ${n}
  out_n: ${n}
  a_type: ${types[a_scalar][a_n]}
  b_type: ${types[b_scalar][b_n]}
  c_type: ${types[c_scalar][c_n]}
  out_type: ${types[out_scalar][out_n]}
  # The module declares the 32-bit types, `scalar` and this one.
  other_scalar: u32

  # Type ids, for use in `code`.
  T: ${types[scalar][n].id}
  Bool: ${bool_types[n]}
  Out: ${out_type.id}

  # The types by which the host writes `a` and reads `out`. A bit cast or a packing gives its own.
  a_host: ${a_type.host}
  out_host: ${out_type.host}

  # Places in the module where a family can add lines.
  capabilities: ""
  extensions: ""
  modes: ""
  decorations: ""
  definitions: ""
  constants: ""
  variables: ""
  call: "%value = OpFunctionCall ${Out} %operation %a_value %b_value %c_value"
  target_env: vulkan1.1

shaders:
  main:
    target_env: ${target_env}
    spirv: |
      OpCapability Shader
      ${declarations[scalar].capabilities}
      ${declarations[other_scalar].capabilities}
      ${capabilities}
      ${declarations[scalar].extensions}
      ${declarations[other_scalar].extensions}
      ${extensions}
      %glsl = OpExtInstImport "GLSL.std.450"
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main" %invocation
      OpExecutionMode %main LocalSize ${group_size} 1 1
      ${modes}
      OpDecorate %invocation BuiltIn ${index}
      OpDecorate %a_array ArrayStride ${a_type.stride}
      OpDecorate %b_array ArrayStride ${b_type.stride}
      OpDecorate %c_array ArrayStride ${c_type.stride}
      OpDecorate %out_array ArrayStride ${out_type.stride}
      OpDecorate %a_block Block
      OpMemberDecorate %a_block 0 Offset 0
      OpDecorate %b_block Block
      OpMemberDecorate %b_block 0 Offset 0
      OpDecorate %c_block Block
      OpMemberDecorate %c_block 0 Offset 0
      OpDecorate %out_block Block
      OpMemberDecorate %out_block 0 Offset 0
      OpDecorate %a_buffer DescriptorSet 0
      OpDecorate %a_buffer Binding 0
      OpDecorate %b_buffer DescriptorSet 0
      OpDecorate %b_buffer Binding 1
      OpDecorate %c_buffer DescriptorSet 0
      OpDecorate %c_buffer Binding 2
      OpDecorate %out_buffer DescriptorSet 0
      OpDecorate %out_buffer Binding 3
      ${decorations}

      %void = OpTypeVoid
      %bool = OpTypeBool
      %u32 = OpTypeInt 32 0
      %i32 = OpTypeInt 32 1
      %f32 = OpTypeFloat 32
      %boolx2 = OpTypeVector %bool 2
      %boolx3 = OpTypeVector %bool 3
      %boolx4 = OpTypeVector %bool 4
      %u32x2 = OpTypeVector %u32 2
      %u32x3 = OpTypeVector %u32 3
      %u32x4 = OpTypeVector %u32 4
      %i32x2 = OpTypeVector %i32 2
      %i32x3 = OpTypeVector %i32 3
      %i32x4 = OpTypeVector %i32 4
      %f32x2 = OpTypeVector %f32 2
      %f32x3 = OpTypeVector %f32 3
      %f32x4 = OpTypeVector %f32 4
      ${declarations[scalar].types}
      ${declarations[other_scalar].types}
      %member_0 = OpConstant %u32 0
      %zero = OpConstantNull ${Out}
      ${definitions}
      ${constants}

      %a_array = OpTypeRuntimeArray ${a_type.id}
      %b_array = OpTypeRuntimeArray ${b_type.id}
      %c_array = OpTypeRuntimeArray ${c_type.id}
      %out_array = OpTypeRuntimeArray ${Out}
      %a_block = OpTypeStruct %a_array
      %b_block = OpTypeStruct %b_array
      %c_block = OpTypeStruct %c_array
      %out_block = OpTypeStruct %out_array
      %a_block_pointer = OpTypePointer StorageBuffer %a_block
      %b_block_pointer = OpTypePointer StorageBuffer %b_block
      %c_block_pointer = OpTypePointer StorageBuffer %c_block
      %out_block_pointer = OpTypePointer StorageBuffer %out_block
      %a_pointer = OpTypePointer StorageBuffer ${a_type.id}
      %b_pointer = OpTypePointer StorageBuffer ${b_type.id}
      %c_pointer = OpTypePointer StorageBuffer ${c_type.id}
      %out_pointer = OpTypePointer StorageBuffer ${Out}
      %a_buffer = OpVariable %a_block_pointer StorageBuffer
      %b_buffer = OpVariable %b_block_pointer StorageBuffer
      %c_buffer = OpVariable %c_block_pointer StorageBuffer
      %out_buffer = OpVariable %out_block_pointer StorageBuffer
      %invocation_pointer = OpTypePointer Input %u32x3
      %invocation = OpVariable %invocation_pointer Input
      %main_type = OpTypeFunction %void
      %operation_type = OpTypeFunction ${Out} ${a_type.id} ${b_type.id} ${c_type.id}

      %operation = OpFunction ${Out} Inline %operation_type  ; under test
      %a = OpFunctionParameter ${a_type.id}
      %b = OpFunctionParameter ${b_type.id}
      %c = OpFunctionParameter ${c_type.id}
      %operation_start = OpLabel
      ${variables}
      ${code}
      OpReturnValue %result
      OpFunctionEnd

      %main = OpFunction %void None %main_type
      %main_start = OpLabel
      %xyz = OpLoad %u32x3 %invocation
      %index = OpCompositeExtract %u32 %xyz 0
      %a_at = OpAccessChain %a_pointer %a_buffer %member_0 %index
      %b_at = OpAccessChain %b_pointer %b_buffer %member_0 %index
      %c_at = OpAccessChain %c_pointer %c_buffer %member_0 %index
      %out_at = OpAccessChain %out_pointer %out_buffer %member_0 %index
      %a_value = OpLoad ${a_type.id} %a_at
      %b_value = OpLoad ${b_type.id} %b_at
      %c_value = OpLoad ${c_type.id} %c_at
      ${call}
      OpStore %out_at %value
      OpReturn
      OpFunctionEnd
buffers:
  a: {type: "${a_host}", count: "${count}", init: "${a}"}
  b: {type: "${b_type.host}", count: "${count}", init: "${b}"}
  c: {type: "${c_type.host}", count: "${count}", init: "${c}"}
  out: {type: "${out_host}", count: "${count}"}
steps:
  - dispatch: {groups: "${count} // ${group_size}", bind: {0: a, 1: b, 2: c, 3: out}}
  - ${checks}
