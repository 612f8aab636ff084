description: A few float instructions that compilers recognize, and replace with one or with a modifier.
include: float.inc.yaml
let:
  a: ${moderate_a}
  b: ${moderate_b}
  c: ${moderate_c}
  definitions: |
    %one = OpConstant ${T} 1
    %minus_one = OpConstant ${T} -1
    %half = OpConstant ${T} 0.5
params:
  idiom:
    saturate_negated:
      result: clamp(-a, 0, 1)
      code: |
        %negated = OpFNegate ${T} %a
        %result = OpExtInst ${T} %glsl FClamp %negated %zero %one
    saturate_product:
      result: clamp(a * b, 0, 1)
      error: ${epsilon}
      code: |
        %product = OpFMul ${T} %a %b
        %floored = OpExtInst ${T} %glsl FMax %product %zero
        %result = OpExtInst ${T} %glsl FMin %floored %one
    saturate_to_minus_one:
      result: clamp(a, -1, 0)
      code: |
        %capped = OpExtInst ${T} %glsl FMin %a %zero
        %result = OpExtInst ${T} %glsl FMax %capped %minus_one
    negated_absolute_minimum:
      result: min(-abs(a), b)
      code: |
        %absolute = OpExtInst ${T} %glsl FAbs %a
        %negated = OpFNegate ${T} %absolute
        %result = OpExtInst ${T} %glsl FMin %negated %b
    median:
      result: max(min(a, b), min(max(a, b), c))
      code: |
        %lower = OpExtInst ${T} %glsl FMin %a %b
        %upper = OpExtInst ${T} %glsl FMax %a %b
        %capped = OpExtInst ${T} %glsl FMin %upper %c
        %result = OpExtInst ${T} %glsl FMax %lower %capped
    subtract_product:
      result: c - a * b
      error: 3 * ${epsilon} * (abs(a * b) + abs(c))
      code: |
        %product = OpFMul ${T} %a %b
        %result = OpFSub ${T} %c %product
    interpolate:
      c: ${zero_to_one}
      result: a + (b - a) * c
      error: 4 * ${epsilon} * (abs(a) + abs(a * c) + abs(b * c)) + 2 * ${least_normal}
      code: |
        %span = OpFSub ${T} %b %a
        %part = OpFMul ${T} %span %c
        %result = OpFAdd ${T} %a %part
    times_sign:
      result: sign(a) * b
      code: |
        %sign = OpExtInst ${T} %glsl FSign %a
        %result = OpFMul ${T} %sign %b
    times_condition:
      result: (a >= b) * c
      code: |
        %holds = OpFOrdGreaterThanEqual %bool %a %b
        %factor = OpSelect ${T} %holds %one %zero
        %result = OpFMul ${T} %factor %c
    round_half_up:
      a: rint(16 * ${moderate_a}) / 16
      result: floor(a + 0.5)
      code: |
        %raised = OpFAdd ${T} %a %half
        %result = OpExtInst ${T} %glsl Floor %raised
    ceil_by_floor:
      result: ceil(a)
      code: |
        %negated = OpFNegate ${T} %a
        %floored = OpExtInst ${T} %glsl Floor %negated
        %result = OpFNegate ${T} %floored
    square_is_positive:
      result: c if a else b
      code: |
        %square = OpFMul ${T} %a %a
        %holds = OpFOrdGreaterThan %bool %square %zero
        %result = OpSelect ${T} %holds %c %b
    through_integer:
      result: trunc(a)
      code: |
        %whole = OpConvertFToS %i32 %a
        %result = OpConvertSToF ${T} %whole
  width: ${widths}
