description: Taking a float apart, through a struct and through a pointer.
include: float.inc.yaml
let:
  Exponent: ${types.i32[n].id}
  definitions: |
    %pair = OpTypeStruct ${T} ${second}
    %second_pointer = OpTypePointer Function ${second}
  second: ${T}
  members: {0: "${T}", 1: "${second}"}
  by_struct: |
    %both = OpExtInst %pair %glsl ${name}Struct %a
    %part_${part} = OpCompositeExtract ${members[part]} %both ${part}
  by_pointer: |
    %variable = OpVariable %second_pointer Function
    %part_0 = OpExtInst ${T} %glsl ${name} %a %variable
    %part_1 = OpLoad ${second} %variable
  keep: OpCopyObject
  code: |
    ${split}
    %result = ${keep} ${T} %part_${part}
params:
  instruction:
    modf_struct_fraction: &fraction {name: Modf, split: "${by_struct}", part: 0, result: a - trunc(a)}
    modf_struct_whole: &whole {<<: *fraction, part: 1, result: trunc(a)}
    modf_fraction: {<<: *fraction, split: "${by_pointer}"}
    modf_whole: {<<: *whole, split: "${by_pointer}"}
    frexp_struct_significand: &significand {<<: *fraction, name: Frexp, second: "${Exponent}", result: mantissa(a)}
    frexp_struct_exponent: &exponent {<<: *significand, part: 1, keep: OpConvertSToF, result: exponent(a)}
    frexp_significand: {<<: *significand, split: "${by_pointer}"}
    frexp_exponent: {<<: *exponent, split: "${by_pointer}"}
  form:
    16x2: {w: 16, n: 2}
    32: {w: 32}
    32x3: {w: 32, n: 3}
    64: {w: 64}
