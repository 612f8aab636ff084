# For elementwise.inc.yaml: replaces some operands with constants, which compilers have other rewrites for.
#
# One module tries 16 constants. It has a switch with 16 branches, and branch `k` calls the operation with its
# own constants. Invocations 0 to 127 take branch 0, the next 128 take branch 1, and so on.
#
# A family must give:
#   constant    the constants of branch `k`: any of `constant_a`, `constant_b` and `constant_c`
#   arguments   what branch `k` passes, such as "%a_value %b_${k} %c_value"
# The value of a constant operand must depend on `k` alone.
let:
  count: 2048
  # In a buffer's `init` and in expectations, this is the branch that component `i` belongs to. In the
  # module's text, `for k in range(16)` overrides it.
  k: (i // 128)
  # For an operand that stays a variable: each branch gets the 16 edge values, and then seeded ones.
  variable_index: (i % 128 * 17 if i % 128 < 16 else 256 + i)

  # `a` is a formula. A reference to the bare name would copy its text; in parentheses it is worked out.
  constant_a: "%a_${k} = OpConstant ${a_type.id} ${(a)}"
  constant_b: "%b_${k} = OpConstant ${b_type.id} ${(b)}"
  constant_c: "%c_${k} = OpConstant ${c_type.id} ${(c)}"
  constants: |
    %seven_bits = OpConstant %u32 7
    ${constant for k in range(16)}

  switch_case: "${k} %branch_${k}"
  branch: |
    %branch_${k} = OpLabel
    %value_${k} = OpFunctionCall ${Out} %operation ${arguments}
    OpBranch %merge
  phi_source: "%value_${k} %branch_${k}"
  call: |
    %branch = OpShiftRightLogical %u32 %index %seven_bits
    OpSelectionMerge %merge None
    OpSwitch %branch %merge ${switch_case for k in range(16)}
    ${branch for k in range(16)}
    %merge = OpLabel
    %value = OpPhi ${Out} %zero %main_start ${phi_source for k in range(16)}
