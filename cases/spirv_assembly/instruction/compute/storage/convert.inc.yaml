# Converts each vector in `data` and stores it in `target`. One of the two types is `narrow`, with 8 or 16
# bits. The module has only the capabilities to store that type, and not those to compute with it.
#
# A family must give `source` and `result`, the two scalars; their strides; and the `values` and `expected`.
include: [../places.inc.yaml, ../types.inc.yaml]
let:
  narrow_types:
    u8: {narrow: u8, bits: 8, declared: OpTypeInt 8 0, wide: u32, convert: OpUConvert}
    i8: {narrow: i8, bits: 8, declared: OpTypeInt 8 1, wide: i32, convert: OpSConvert}
    u16: {narrow: u16, bits: 16, declared: OpTypeInt 16 0, wide: u32, convert: OpUConvert}
    i16: {narrow: i16, bits: 16, declared: OpTypeInt 16 1, wide: i32, convert: OpSConvert}
    f16: {narrow: f16, bits: 16, declared: OpTypeFloat 16, wide: f32, convert: OpFConvert}
  widths:
    scalar: {width: 1, vectors: ""}
    vec2: &vector
      width: 2
      vectors: |
        %${narrow}x${width} = OpTypeVector %${narrow} ${width}
        ${wide_vector}
      wide_vector: "%${wide}x${width} = OpTypeVector %${wide} ${width}"
    vec3: {<<: *vector, width: 3, wide_vector: "${triples[wide]}"}
    vec4: {<<: *vector, width: 4}
  # The kernel declares %u32x3 already.
  triples: {u32: "", i32: "%i32x3 = OpTypeVector %i32 3", f32: "%f32x3 = OpTypeVector %f32 3"}
  source_type: ${types[source][width]}
  result_type: ${types[result][width]}
  wide_stride: ${types[wide][width].stride}
  narrow_stride: ${types[narrow][width].stride}
  length: ${min(count, place.room // source_stride)}
  normal_halves: (1 + random(4)) * 2.0 ** (i % 29 - 14) * (1, -1)[i // 29 % 2]
  rounding: ""
  capabilities: |
    OpCapability StorageBuffer${bits}BitAccess
    OpCapability ${place.access}
    OpExtension "SPV_KHR_${bits}bit_storage"
  decorations: |
    ${blocks}
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %sources ArrayStride ${source_stride}
    OpDecorate %targets ArrayStride ${result_stride}
    ${rounding}
  definitions: |
    %length = OpConstant %u32 ${length}
    %${narrow} = ${declared}
    ${vectors}
    %sources = OpTypeArray ${source_type.id} %length
    %block = OpTypeStruct %sources
    %targets = OpTypeRuntimeArray ${result_type.id}
    %ptr_source = OpTypePointer ${place.storage} ${source_type.id}
    %ptr_result = OpTypePointer StorageBuffer ${result_type.id}
    ${block_variables}
  body: |
    %index = OpUMod %u32 %global %length
    %from = OpAccessChain %ptr_source %data %u32_0 %index
    %to = OpAccessChain %ptr_result %target %u32_0 %global
    %x = OpLoad ${source_type.id} %from
    %converted = ${convert} ${result_type.id} %x ; under test
    OpStore %to %converted
  check: {of: target, equals: "${expected}"}
buffers:
  data: {type: "${source_type.host}", count: "${length}", stride: "${source_stride}", init: "${values}"}
  target: {type: "${result_type.host}", count: "${count}", stride: "${result_stride}"}
