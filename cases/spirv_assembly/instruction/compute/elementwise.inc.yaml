# out[n] = operation(a[n], b[n], c[n]). A family gives `scalar`, the type that it works on, and for each
# operation `result` and either `op` and `on`, or the whole `code`. docs/suite.md has an example.
let:
  n: 1  # components of a vector
  count: 512  # invocations
  group_size: 64
  index: GlobalInvocationId
  on: "%a %b"
  code: "%result = ${op} ${R} ${on}"
  a: ${any_a}
  b: ${any_b}
  c: 0

  # The types in the module: T in general, B of Booleans, R of the result.
  T: "%${scalar}${shapes[n].suffix}"
  B: "%bool${shapes[n].suffix}"
  R: "%${out_scalar}${shapes[out_n].suffix}"
  a_scalar: ${scalar}
  b_scalar: ${scalar}
  c_scalar: ${scalar}
  out_scalar: ${scalar}
  a_n: ${n}
  b_n: ${n}
  c_n: ${n}
  out_n: ${n}
  a_type: "%${a_scalar}${shapes[a_n].suffix}"
  b_type: "%${b_scalar}${shapes[b_n].suffix}"
  c_type: "%${c_scalar}${shapes[c_n].suffix}"
  # The types by which the host writes and reads the same bytes.
  a_host: ${shapes[a_n].open}${a_scalar}${shapes[a_n].close}
  out_host: ${shapes[out_n].open}${out_scalar}${shapes[out_n].close}

  # Which of an operand's test values a component gets.
  a_index: i
  b_index: i
  c_index: i

  other_scalar: u32  # a second type that the module needs
  capabilities: ""
  extensions: ""
  modes: ""
  decorations: ""
  definitions: ""
  constants: ""
  variables: ""
  target_env: vulkan1.1
  call: "%value = OpFunctionCall ${R} %operation %a_value %b_value %c_value"
  checks:
    - expect: {of: out, equals: "${out_scalar}(${result})"}

  shapes:
    1: {suffix: "", open: "", close: "", slots: 1}
    2: {suffix: x2, open: vec2<, close: ">", slots: 2}
    3: {suffix: x3, open: vec3<, close: ">", slots: 4}
    4: {suffix: x4, open: vec4<, close: ">", slots: 4}
  scalars:
    u8: &int8
      bytes: 1
      capabilities: |
        OpCapability Int8
        OpCapability StorageBuffer8BitAccess
      extensions: OpExtension "SPV_KHR_8bit_storage"
      types: |
        %u8 = OpTypeInt 8 0
        %i8 = OpTypeInt 8 1
        %u8x2 = OpTypeVector %u8 2
        %u8x3 = OpTypeVector %u8 3
        %u8x4 = OpTypeVector %u8 4
        %i8x2 = OpTypeVector %i8 2
        %i8x3 = OpTypeVector %i8 3
        %i8x4 = OpTypeVector %i8 4
    u16: &int16
      bytes: 2
      capabilities: |
        OpCapability Int16
        OpCapability StorageBuffer16BitAccess
      extensions: ""
      types: |
        %u16 = OpTypeInt 16 0
        %i16 = OpTypeInt 16 1
        %u16x2 = OpTypeVector %u16 2
        %u16x3 = OpTypeVector %u16 3
        %u16x4 = OpTypeVector %u16 4
        %i16x2 = OpTypeVector %i16 2
        %i16x3 = OpTypeVector %i16 3
        %i16x4 = OpTypeVector %i16 4
    u32: &always_there {bytes: 4, capabilities: "", extensions: "", types: ""}
    u64: &int64
      bytes: 8
      capabilities: OpCapability Int64
      extensions: ""
      types: |
        %u64 = OpTypeInt 64 0
        %i64 = OpTypeInt 64 1
        %u64x2 = OpTypeVector %u64 2
        %u64x3 = OpTypeVector %u64 3
        %u64x4 = OpTypeVector %u64 4
        %i64x2 = OpTypeVector %i64 2
        %i64x3 = OpTypeVector %i64 3
        %i64x4 = OpTypeVector %i64 4
    i8: *int8
    i16: *int16
    i32: *always_there
    i64: *int64
    f16:
      bytes: 2
      capabilities: |
        OpCapability Float16
        OpCapability StorageBuffer16BitAccess
      extensions: ""
      types: |
        %f16 = OpTypeFloat 16
        %f16x2 = OpTypeVector %f16 2
        %f16x3 = OpTypeVector %f16 3
        %f16x4 = OpTypeVector %f16 4
    f32: *always_there
    f64:
      bytes: 8
      capabilities: OpCapability Float64
      extensions: ""
      types: |
        %f64 = OpTypeFloat 64
        %f64x2 = OpTypeVector %f64 2
        %f64x3 = OpTypeVector %f64 3
        %f64x4 = OpTypeVector %f64 4
  a_bytes: ${scalars[a_scalar].bytes} * ${shapes[a_n].slots}
  b_bytes: ${scalars[b_scalar].bytes} * ${shapes[b_n].slots}
  c_bytes: ${scalars[c_scalar].bytes} * ${shapes[c_n].slots}
  out_bytes: ${scalars[out_scalar].bytes} * ${shapes[out_n].slots}

shaders:
  main:
    target_env: ${target_env}
    spirv: |
      OpCapability Shader
      ${scalars[scalar].capabilities}
      ${scalars[other_scalar].capabilities}
      ${capabilities}
      ${scalars[scalar].extensions}
      ${scalars[other_scalar].extensions}
      ${extensions}
      %glsl = OpExtInstImport "GLSL.std.450"
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main" %invocation
      OpExecutionMode %main LocalSize ${group_size} 1 1
      ${modes}
      OpDecorate %invocation BuiltIn ${index}
      OpDecorate %a_array ArrayStride ${a_bytes + 0}
      OpDecorate %b_array ArrayStride ${b_bytes + 0}
      OpDecorate %c_array ArrayStride ${c_bytes + 0}
      OpDecorate %out_array ArrayStride ${out_bytes + 0}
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
      ${scalars[scalar].types}
      ${scalars[other_scalar].types}
      %first = OpConstant %u32 0
      %zero = OpConstantNull ${R}
      ${definitions}
      ${constants}

      %a_array = OpTypeRuntimeArray ${a_type}
      %b_array = OpTypeRuntimeArray ${b_type}
      %c_array = OpTypeRuntimeArray ${c_type}
      %out_array = OpTypeRuntimeArray ${R}
      %a_block = OpTypeStruct %a_array
      %b_block = OpTypeStruct %b_array
      %c_block = OpTypeStruct %c_array
      %out_block = OpTypeStruct %out_array
      %a_block_pointer = OpTypePointer StorageBuffer %a_block
      %b_block_pointer = OpTypePointer StorageBuffer %b_block
      %c_block_pointer = OpTypePointer StorageBuffer %c_block
      %out_block_pointer = OpTypePointer StorageBuffer %out_block
      %a_pointer = OpTypePointer StorageBuffer ${a_type}
      %b_pointer = OpTypePointer StorageBuffer ${b_type}
      %c_pointer = OpTypePointer StorageBuffer ${c_type}
      %out_pointer = OpTypePointer StorageBuffer ${R}
      %a_buffer = OpVariable %a_block_pointer StorageBuffer
      %b_buffer = OpVariable %b_block_pointer StorageBuffer
      %c_buffer = OpVariable %c_block_pointer StorageBuffer
      %out_buffer = OpVariable %out_block_pointer StorageBuffer
      %invocation_pointer = OpTypePointer Input %u32x3
      %invocation = OpVariable %invocation_pointer Input
      %main_type = OpTypeFunction %void
      %operation_type = OpTypeFunction ${R} ${a_type} ${b_type} ${c_type}

      %operation = OpFunction ${R} Inline %operation_type  ; under test
      %a = OpFunctionParameter ${a_type}
      %b = OpFunctionParameter ${b_type}
      %c = OpFunctionParameter ${c_type}
      %operation_start = OpLabel
      ${variables}
      ${code}
      OpReturnValue %result
      OpFunctionEnd

      %main = OpFunction %void None %main_type
      %main_start = OpLabel
      %xyz = OpLoad %u32x3 %invocation
      %index = OpCompositeExtract %u32 %xyz 0
      %a_place = OpAccessChain %a_pointer %a_buffer %first %index
      %b_place = OpAccessChain %b_pointer %b_buffer %first %index
      %c_place = OpAccessChain %c_pointer %c_buffer %first %index
      %out_place = OpAccessChain %out_pointer %out_buffer %first %index
      %a_value = OpLoad ${a_type} %a_place
      %b_value = OpLoad ${b_type} %b_place
      %c_value = OpLoad ${c_type} %c_place
      ${call}
      OpStore %out_place %value
      OpReturn
      OpFunctionEnd
buffers:
  a: {type: "${a_host}", count: "${count}", init: "${a}"}
  b: {type: "${shapes[b_n].open}${b_scalar}${shapes[b_n].close}", count: "${count}", init: "${b}"}
  c: {type: "${shapes[c_n].open}${c_scalar}${shapes[c_n].close}", count: "${count}", init: "${c}"}
  out: {type: "${out_host}", count: "${count}"}
steps:
  - dispatch: {groups: "${count} // ${group_size}", bind: {0: a, 1: b, 2: c, 3: out}}
  - ${checks}
