# Converts vectors of `source` in `data` to vectors of `result` in `target`. The narrow type has only the
# storage capabilities, not those for arithmetic.
include: ../places.inc.yaml
let:
  narrow_types:
    u8: {narrow: u8, bits: 8, declared: OpTypeInt 8 0, wide: u32, convert: OpUConvert}
    i8: {narrow: i8, bits: 8, declared: OpTypeInt 8 1, wide: i32, convert: OpSConvert}
    u16: {narrow: u16, bits: 16, declared: OpTypeInt 16 0, wide: u32, convert: OpUConvert}
    i16: {narrow: i16, bits: 16, declared: OpTypeInt 16 1, wide: i32, convert: OpSConvert}
    f16: {narrow: f16, bits: 16, declared: OpTypeFloat 16, wide: f32, convert: OpFConvert}
  widths:
    scalar: {width: 1, padded: 1, vectors: "", source_type: "${source}", result_type: "${result}", open: "", close: ""}
    vec2: &vector
      width: 2
      padded: 2
      vectors: "%${narrow}x${width} = OpTypeVector %${narrow} ${width}\n${wide_vector}"
      wide_vector: "%${wide}x${width} = OpTypeVector %${wide} ${width}"
      source_type: ${source}x${width}
      result_type: ${result}x${width}
      open: vec${width}<
      close: ">"
    vec3: {<<: *vector, width: 3, padded: 4, wide_vector: "${triples[wide]}"}
    vec4: {<<: *vector, width: 4, padded: 4}
  triples: {u32: "", i32: "%i32x3 = OpTypeVector %i32 3", f32: "%f32x3 = OpTypeVector %f32 3"}
  narrow_stride: ${padded * bits // 8}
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
    %sources = OpTypeArray %${source_type} %length
    %block = OpTypeStruct %sources
    %targets = OpTypeRuntimeArray %${result_type}
    %to_source = OpTypePointer ${place.storage} %${source_type}
    %to_result = OpTypePointer StorageBuffer %${result_type}
    ${block_variables}
  body: |
    %index = OpUMod %u32 %n %length
    %from = OpAccessChain %to_source %data %k0 %index
    %to = OpAccessChain %to_result %target %k0 %n
    %x = OpLoad %${source_type} %from
    %converted = ${convert} %${result_type} %x ; under test
    OpStore %to %converted
  check: {of: target, equals: "${expected}"}
buffers:
  data: {type: "${open}${source}${close}", count: "${length}", stride: "${source_stride}", init: "${values}"}
  target: {type: "${open}${result}${close}", count: "${count}", stride: "${result_stride}"}
