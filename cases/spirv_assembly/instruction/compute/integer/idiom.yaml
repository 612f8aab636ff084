description: >-
  A few integer instructions that compilers recognize and replace. Where a near miss of the pattern must be
  left alone, that is here too.
include: integer.inc.yaml
let:
  c: ${any_c}
  definitions: |
    %one = OpConstant ${T} 1
    %three = OpConstant ${T} 3
    %five = OpConstant ${T} 5
    %twelve = OpConstant ${T} 12
    %byte = OpConstant ${T} 255
    %width = OpConstant ${T} ${w}
    %half = OpConstant ${T} ${w // 2}
    %last = OpConstant ${T} ${w - 1}
    %low_half = OpConstant ${T} ${2 ** (w // 2) - 1}
    %sign = OpConstant ${T} ${2 ** (w - 1)}
    %most = OpConstant ${T} ${sign_bit - 1}
    %ones = OpConstant ${T} ${2 * sign_bit - 1}
  ones: (2 * ${sign_bit} - 1)
  as_number: "%result = OpSelect ${T} %holds %one %zero"
params:
  idiom:
    unsigned_saturating_add:
      result: min(a + b, ${ones})
      code: |
        %sum = OpIAdd ${T} %a %b
        %wrapped = OpULessThan %bool %sum %a
        %result = OpSelect ${T} %wrapped %ones %sum
    unsigned_saturating_subtract:
      result: max(a - b, 0)
      code: |
        %larger = OpExtInst ${T} %glsl UMax %a %b
        %result = OpISub ${T} %larger %b
    signed_saturating_add:
      result: clamp(${sa} + ${sb}, -${sign_bit}, ${sign_bit} - 1)
      code: |
        %sum = OpIAdd ${T} %a %b
        %from_a = OpBitwiseXor ${T} %sum %a
        %from_b = OpBitwiseXor ${T} %sum %b
        %from_both = OpBitwiseAnd ${T} %from_a %from_b
        %wrapped = OpSLessThan %bool %from_both %zero
        %signs = OpShiftRightArithmetic ${T} %a %last
        %limit = OpBitwiseXor ${T} %signs %most
        %result = OpSelect ${T} %wrapped %limit %sum
    absolute_difference:
      result: abs(${sa} - ${sb})
      code: |
        %less = OpSLessThan %bool %a %b
        %up = OpISub ${T} %b %a
        %down = OpISub ${T} %a %b
        %result = OpSelect ${T} %less %up %down
    average:
      result: a + b >> 1
      code: |
        %common = OpBitwiseAnd ${T} %a %b
        %different = OpBitwiseXor ${T} %a %b
        %halved = OpShiftRightLogical ${T} %different %one
        %result = OpIAdd ${T} %common %halved
    wrapping_average:
      result: i${w}(a + b) >> 1
      code: |
        %sum = OpIAdd ${T} %a %b
        %result = OpShiftRightArithmetic ${T} %sum %one
    wrapping_difference_is_negative:
      result: i${w}(a - b) < 0
      code: |
        %difference = OpISub ${T} %a %b
        %holds = OpSLessThan %bool %difference %zero
        ${as_number}
    wrapping_increment_is_greater:
      result: i${w}(a + 5) > ${sa}
      code: |
        %sum = OpIAdd ${T} %a %five
        %holds = OpSGreaterThan %bool %sum %a
        ${as_number}
    wrapping_common_term:
      result: i${w}(a + c) < i${w}(b + c)
      code: |
        %left = OpIAdd ${T} %a %c
        %right = OpIAdd ${T} %b %c
        %holds = OpSLessThan %bool %left %right
        ${as_number}
    wrapping_negated_comparison:
      result: i${w}(-a) >= i${w}(-b)
      code: |
        %left = OpSNegate ${T} %a
        %right = OpSNegate ${T} %b
        %holds = OpSGreaterThanEqual %bool %left %right
        ${as_number}
    wrapping_absolute_is_negative:
      result: a == ${sign_bit}
      code: |
        %absolute = OpExtInst ${T} %glsl SAbs %a
        %holds = OpSLessThan %bool %absolute %zero
        ${as_number}
    wrapping_negated_minimum:
      result: min(i${w}(-a), i${w}(-b))
      code: |
        %left = OpSNegate ${T} %a
        %right = OpSNegate ${T} %b
        %result = OpExtInst ${T} %glsl SMin %left %right
    wrapping_maximum_with_absolute:
      result: max(i${w}(abs(${sa})), min(${sb}, 0))
      code: |
        %absolute = OpExtInst ${T} %glsl SAbs %a
        %not_positive = OpExtInst ${T} %glsl SMin %b %zero
        %result = OpExtInst ${T} %glsl SMax %absolute %not_positive
    wrapping_square_sign:
      result: sign(i${w}(a * a))
      code: |
        %square = OpIMul ${T} %a %a
        %result = OpExtInst ${T} %glsl SSign %square
    wrapping_multiply_then_divide:
      result: div(i${w}(a * 12), 3)
      code: |
        %product = OpIMul ${T} %a %twelve
        %result = OpSDiv ${T} %product %three
    wrapping_product_is_zero:
      result: u${w}(a * b) == 0
      code: |
        %product = OpIMul ${T} %a %b
        %holds = OpIEqual %bool %product %zero
        ${as_number}
    multiply_add:
      result: a * b + c
      code: |
        %product = OpIMul ${T} %a %b
        %result = OpIAdd ${T} %product %c
    common_factor:
      result: a * b - a * c
      code: |
        %left = OpIMul ${T} %a %b
        %right = OpIMul ${T} %a %c
        %result = OpISub ${T} %left %right
    multiply_halves:
      result: (${sa} >> ${w} // 2) * (b % 2 ** (${w} // 2))
      code: |
        %high = OpShiftRightArithmetic ${T} %a %half
        %low = OpBitwiseAnd ${T} %b %low_half
        %result = OpIMul ${T} %high %low
    remainder_by_hand:
      b: ${nonzero_b}
      result: a % b
      code: |
        %quotient = OpUDiv ${T} %a %b
        %multiple = OpIMul ${T} %quotient %b
        %result = OpISub ${T} %a %multiple
    divisible:
      result: a % 12 == 0
      code: |
        %remainder = OpUMod ${T} %a %twelve
        %holds = OpIEqual %bool %remainder %zero
        ${as_number}
    divide_by_power:
      b: ${shift_b}
      result: a >> b
      code: |
        %power = OpShiftLeftLogical ${T} %one %b
        %result = OpUDiv ${T} %a %power
    rotate:
      result: a << b % ${w} | a >> -b % ${w}
      code: |
        %left_count = OpBitwiseAnd ${T} %b %last
        %negated = OpSNegate ${T} %b
        %right_count = OpBitwiseAnd ${T} %negated %last
        %left = OpShiftLeftLogical ${T} %a %left_count
        %right = OpShiftRightLogical ${T} %a %right_count
        %result = OpBitwiseOr ${T} %left %right
    rotate_with_sign:
      b: ${any_b} % (${w} - 1) + 1
      result: a << b | ${sa} >> ${w} - b
      code: |
        %rest = OpISub ${T} %width %b
        %left = OpShiftLeftLogical ${T} %a %b
        %right = OpShiftRightArithmetic ${T} %a %rest
        %result = OpBitwiseOr ${T} %left %right
    funnel_shift:
      result: a << ${w} // 2 | b >> ${w} // 2
      code: |
        %left = OpShiftLeftLogical ${T} %a %half
        %right = OpShiftRightLogical ${T} %b %half
        %result = OpBitwiseOr ${T} %left %right
    shift_out_in_two_steps:
      result: (a << ${w} - 1 << 3) + (${sb} >> ${w} - 1 >> 3)
      code: |
        %left = OpShiftLeftLogical ${T} %a %last
        %gone = OpShiftLeftLogical ${T} %left %three
        %right = OpShiftRightArithmetic ${T} %b %last
        %signs = OpShiftRightArithmetic ${T} %right %three
        %result = OpIAdd ${T} %gone %signs
    sign_extend:
      b: ${shift_b}
      result: i${w}(a << b) >> b
      code: |
        %left = OpShiftLeftLogical ${T} %a %b
        %result = OpShiftRightArithmetic ${T} %left %b
    byte_past_the_top:
      result: ${sa} >> ${w} - 5 & 255
      code: |
        %count = OpISub ${T} %width %five
        %right = OpShiftRightArithmetic ${T} %a %count
        %result = OpBitwiseAnd ${T} %right %byte
    masked_field:
      b: ${shift_b}
      c: ${any_c} % ${w}
      result: a >> b & (1 << c) - 1
      code: |
        %power = OpShiftLeftLogical ${T} %one %c
        %mask = OpISub ${T} %power %one
        %right = OpShiftRightLogical ${T} %a %b
        %result = OpBitwiseAnd ${T} %right %mask
    bit_select:
      result: a & c | b & ~c
      code: |
        %different = OpBitwiseXor ${T} %a %b
        %chosen = OpBitwiseAnd ${T} %different %c
        %result = OpBitwiseXor ${T} %chosen %b
    copy_sign:
      result: a % ${sign_bit} | b & ${sign_bit}
      code: |
        %magnitude = OpBitwiseAnd ${T} %a %most
        %sign_bit = OpBitwiseAnd ${T} %b %sign
        %result = OpBitwiseOr ${T} %magnitude %sign_bit
    de_morgan:
      result: ~(~a & b) ^ c
      code: |
        %inverse = OpNot ${T} %a
        %both = OpBitwiseAnd ${T} %inverse %b
        %either = OpNot ${T} %both
        %result = OpBitwiseXor ${T} %either %c
    lowest_bit:
      result: a & -a
      code: |
        %negated = OpSNegate ${T} %a
        %result = OpBitwiseAnd ${T} %a %negated
    range_check:
      result: 0 <= ${sa} < ${sb}
      code: |
        %above = OpSGreaterThanEqual %bool %a %zero
        %below = OpSLessThan %bool %a %b
        %holds = OpLogicalAnd %bool %above %below
        ${as_number}
    comparisons_of_both_signs:
      result: a < b or ${sa} < ${sc}
      code: |
        %unsigned = OpULessThan %bool %a %b
        %signed = OpSLessThan %bool %a %c
        %holds = OpLogicalOr %bool %unsigned %signed
        ${as_number}
    limits_of_both_signs:
      result: max(i${w}(min(a, b)), ${sc})
      code: |
        %lower = OpExtInst ${T} %glsl UMin %a %b
        %result = OpExtInst ${T} %glsl SMax %lower %c
    three_way_comparison:
      result: sign(a - b)
      code: |
        %greater = OpUGreaterThan %bool %a %b
        %less = OpULessThan %bool %a %b
        %plus = OpSelect ${T} %greater %one %zero
        %minus = OpSelect ${T} %less %ones %zero
        %result = OpIAdd ${T} %plus %minus
  width: ${widths}
