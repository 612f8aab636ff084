# For elementwise.inc.yaml: the operation is called at 16 places, each with constants of its own in place
# of some operands, so that a compiler that inlines it applies its rewrites for those constants. Each place
# serves 128 invocations. A family gives `arguments`, and `constant`, which defines those of place `k`.
let:
  count: 2048
  k: (i // 128)  # the place, where no loop binds it
  # A variable operand takes the 16 edge values at each place, and then seeded ones.
  variable_index: (i % 128 * 17 if i % 128 < 16 else 256 + i)
  constant_a: "%a_${k} = OpConstant ${a_type} ${a + 0}"
  constant_b: "%b_${k} = OpConstant ${b_type} ${b + 0}"
  constant_c: "%c_${k} = OpConstant ${c_type} ${c + 0}"
  constants: |
    %place_shift = OpConstant %u32 7
    ${constant for k in range(16)}
  target: "${k} %place_${k}"
  place: |
    %place_${k} = OpLabel
    %value_${k} = OpFunctionCall ${R} %operation ${arguments}
    OpBranch %merge
  incoming: "%value_${k} %place_${k}"
  call: |
    %place = OpShiftRightLogical %u32 %index %place_shift
    OpSelectionMerge %merge None
    OpSwitch %place %merge ${target for k in range(16)}
    ${place for k in range(16)}
    %merge = OpLabel
    %value = OpPhi ${R} %zero %main_start ${incoming for k in range(16)}
