description: A conversion there and back, which loses something and so may not be dropped.
include: ../integer/integer.inc.yaml
let:
  other_scalar: ${via}
  code: |
    %between = ${there} %${via} %a
    %result = ${back} ${T} %between
params:
  trip:
    32_via_u8: {w: 32, via: u8, there: OpUConvert, back: OpUConvert, result: u8(a)}
    32_via_i8: {w: 32, via: i8, there: OpSConvert, back: OpSConvert, result: i8(a)}
    32_via_i16: {w: 32, via: i16, there: OpSConvert, back: OpSConvert, result: i16(a)}
    64_via_u32: {w: 64, via: u32, there: OpUConvert, back: OpUConvert, result: u32(a)}
    64_via_i16: {w: 64, via: i16, there: OpSConvert, back: OpSConvert, result: i16(a)}
