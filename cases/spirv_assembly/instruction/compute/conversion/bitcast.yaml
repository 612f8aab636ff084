description: Bits keep their order when they change type, the first component holding the lowest.
include: ../elementwise.inc.yaml
let:
  op: OpBitcast
  on: "%a"
  other_scalar: ${out_scalar}
  # The host sees words on both sides. Two bits of each half word keep every float normal.
  a_host: u16[${a_type.stride // 2}]
  out_host: ${a_host}
  a: u16(random_bits(1)) & ~0x1000 | 0x2000
  b: 0
  checks:
    - expect: {of: out, equals: a}
params:
  cast:
    f32_to_u32: {scalar: f32, out_scalar: u32}
    i32x4_to_f32x4: {scalar: i32, n: 4, out_scalar: f32}
    u32x2_to_i32x2: {scalar: u32, n: 2, out_scalar: i32}
    f16x2_to_i16x2: {scalar: f16, n: 2, out_scalar: i16}
    f16x2_to_f32: {scalar: f16, n: 2, out_scalar: f32, out_n: 1}
    f16x4_to_f64: {scalar: f16, n: 4, out_scalar: f64, out_n: 1}
    u8x2_to_f16: {scalar: u8, n: 2, out_scalar: f16, out_n: 1}
    i8x4_to_u32: {scalar: i8, n: 4, out_scalar: u32, out_n: 1}
    i8x4_to_u16x2: {scalar: i8, n: 4, out_scalar: u16, out_n: 2}
    i16x2_to_i8x4: {scalar: i16, n: 2, out_scalar: i8, out_n: 4}
    i16x4_to_u64: {scalar: i16, n: 4, out_scalar: u64, out_n: 1}
    u32_to_i8x4: {scalar: u32, out_scalar: i8, out_n: 4}
    i32x2_to_f16x4: {scalar: i32, n: 2, out_scalar: f16, out_n: 4}
    i32x4_to_i64x2: {scalar: i32, n: 4, out_scalar: i64, out_n: 2}
    i64_to_u16x4: {scalar: i64, out_scalar: u16, out_n: 4}
    u64_to_f64: {scalar: u64, out_scalar: f64}
    f64x2_to_f32x4: {scalar: f64, n: 2, out_scalar: f32, out_n: 4}
    pack_double: {op: OpExtInst, on: "%glsl PackDouble2x32 %a", scalar: u32, n: 2, out_scalar: f64, out_n: 1}
    unpack_double: {op: OpExtInst, on: "%glsl UnpackDouble2x32 %a", scalar: f64, out_scalar: u32, out_n: 2}
