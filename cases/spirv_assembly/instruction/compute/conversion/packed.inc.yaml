# A word that holds a vector. The host sees it as that vector of `field`s.
include: ../float/float.inc.yaml
let: {w: 32, op: OpExtInst, b: 0}
params:
  format:
    snorm4x8: {name: Snorm4x8, n: 4, field: i8, scale: 127, least: -1}
    unorm4x8: {name: Unorm4x8, n: 4, field: u8, scale: 255, least: 0}
    snorm2x16: {name: Snorm2x16, n: 2, field: i16, scale: 32767, least: -1}
    unorm2x16: {name: Unorm2x16, n: 2, field: u16, scale: 65535, least: 0}
    half2x16: {name: Half2x16, n: 2, field: f16, a: "${half}", checks: "${half_checks}"}
