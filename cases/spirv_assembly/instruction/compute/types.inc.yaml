# Scalars and vectors, for the families that run over them.
let:
  # `${types.u8.3}` is a vector of three u8: its id in the module, its name in a buffer's `type`, and the
  # bytes from one to the next in an array.
  types:
    u8:
      1: {id: "%u8", host: u8, stride: 1}
      2: {id: "%u8x2", host: u8vec2, stride: 2}
      3: {id: "%u8x3", host: u8vec3, stride: 4}
      4: {id: "%u8x4", host: u8vec4, stride: 4}
    i8:
      1: {id: "%i8", host: i8, stride: 1}
      2: {id: "%i8x2", host: i8vec2, stride: 2}
      3: {id: "%i8x3", host: i8vec3, stride: 4}
      4: {id: "%i8x4", host: i8vec4, stride: 4}
    u16:
      1: {id: "%u16", host: u16, stride: 2}
      2: {id: "%u16x2", host: u16vec2, stride: 4}
      3: {id: "%u16x3", host: u16vec3, stride: 8}
      4: {id: "%u16x4", host: u16vec4, stride: 8}
    i16:
      1: {id: "%i16", host: i16, stride: 2}
      2: {id: "%i16x2", host: i16vec2, stride: 4}
      3: {id: "%i16x3", host: i16vec3, stride: 8}
      4: {id: "%i16x4", host: i16vec4, stride: 8}
    u32:
      1: {id: "%u32", host: u32, stride: 4}
      2: {id: "%u32x2", host: u32vec2, stride: 8}
      3: {id: "%u32x3", host: u32vec3, stride: 16}
      4: {id: "%u32x4", host: u32vec4, stride: 16}
    i32:
      1: {id: "%i32", host: i32, stride: 4}
      2: {id: "%i32x2", host: i32vec2, stride: 8}
      3: {id: "%i32x3", host: i32vec3, stride: 16}
      4: {id: "%i32x4", host: i32vec4, stride: 16}
    u64:
      1: {id: "%u64", host: u64, stride: 8}
      2: {id: "%u64x2", host: u64vec2, stride: 16}
      3: {id: "%u64x3", host: u64vec3, stride: 32}
      4: {id: "%u64x4", host: u64vec4, stride: 32}
    i64:
      1: {id: "%i64", host: i64, stride: 8}
      2: {id: "%i64x2", host: i64vec2, stride: 16}
      3: {id: "%i64x3", host: i64vec3, stride: 32}
      4: {id: "%i64x4", host: i64vec4, stride: 32}
    f16:
      1: {id: "%f16", host: f16, stride: 2}
      2: {id: "%f16x2", host: f16vec2, stride: 4}
      3: {id: "%f16x3", host: f16vec3, stride: 8}
      4: {id: "%f16x4", host: f16vec4, stride: 8}
    f32:
      1: {id: "%f32", host: f32, stride: 4}
      2: {id: "%f32x2", host: f32vec2, stride: 8}
      3: {id: "%f32x3", host: f32vec3, stride: 16}
      4: {id: "%f32x4", host: f32vec4, stride: 16}
    f64:
      1: {id: "%f64", host: f64, stride: 8}
      2: {id: "%f64x2", host: f64vec2, stride: 16}
      3: {id: "%f64x3", host: f64vec3, stride: 32}
      4: {id: "%f64x4", host: f64vec4, stride: 32}
  bool_types: {1: "%bool", 2: "%boolx2", 3: "%boolx3", 4: "%boolx4"}

  # What a module declares to compute with a scalar and its vectors, and to keep them in a storage buffer.
  declarations:
    u8: &int8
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
    u32: &declared_anyway {capabilities: "", extensions: "", types: ""}
    u64: &int64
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
    i32: *declared_anyway
    i64: *int64
    f16:
      capabilities: |
        OpCapability Float16
        OpCapability StorageBuffer16BitAccess
      extensions: ""
      types: |
        %f16 = OpTypeFloat 16
        %f16x2 = OpTypeVector %f16 2
        %f16x3 = OpTypeVector %f16 3
        %f16x4 = OpTypeVector %f16 4
    f32: *declared_anyway
    f64:
      capabilities: OpCapability Float64
      extensions: ""
      types: |
        %f64 = OpTypeFloat 64
        %f64x2 = OpTypeVector %f64 2
        %f64x3 = OpTypeVector %f64 3
        %f64x4 = OpTypeVector %f64 4
