description: OpSpecConstantOp's conversions.
include: ../kernel.inc.yaml
params:
  op:
    sign_extend_to_64: {scalar: u64, from: i32, instruction: SConvert, value: -5, result: -5}
    zero_extend_to_64: {scalar: u64, from: u32, instruction: UConvert, value: 0xfffffffb, result: 0xfffffffb}
    truncate_to_16: {scalar: u16, from: u32, instruction: UConvert, value: 0x1234abcd, result: 0xabcd}
    truncate_to_8: {scalar: u8, from: i32, instruction: SConvert, value: -300, result: 212}
    widen_float: {scalar: f64, from: f32, instruction: FConvert, value: 0.1, result: f32(0.1)}
    narrow_float: {scalar: f16, from: f32, instruction: FConvert, value: -2.75, result: -2.75}
let:
  env: vulkan1.2
  interface: ${buffer_interface}
  decorations: OpDecorate %x SpecId 0
  specialization: {0: "${value}"}
  definitions: |
    %x = OpSpecConstant %${from} 1
    %converted = OpSpecConstantOp ${T} ${instruction} %x ; under test
  body: "%v = OpSelect ${T} %coin0 %converted %c\nOpStore %out0 %v"
  expected: ${result} if ${coin0} else c
