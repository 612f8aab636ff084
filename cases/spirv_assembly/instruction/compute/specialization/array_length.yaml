description: An array whose length is computed from a specialization constant is filled by a loop, beside another variable.
include: ../kernel.inc.yaml
params:
  storage:
    function: {class: Function, variables: "${declarations}", rows: 1, row: "%u32_0"}
    private: {class: Private, globals: "${declarations}", rows: 1, row: "%u32_0"}
    workgroup: {class: Workgroup, globals: "${declarations}", rows: 64, row: "%local"}
  given:
    default: {specialization: {}, length: 7}
    shorter: {specialization: {0: 1}, length: 3}
    longer: {specialization: {0: 10}, length: 21}
let:
  results: 2
  globals: ""
  declarations: |
    %one = OpVariable %ptr_table ${class}
    %two = OpVariable %ptr_table ${class}
  decorations: OpDecorate %half SpecId 0
  definitions: |
    %half = OpSpecConstant %u32 3
    %even = OpSpecConstantOp %u32 IMul %half %u32_2 ; under test
    %length = OpSpecConstantOp %u32 IAdd %even %u32_1 ; under test
    %rows = OpConstant %u32 ${rows}
    %list = OpTypeArray %u32 %length
    %table = OpTypeArray %list %rows
    %ptr_table = OpTypePointer ${class} %table
    %ptr_item = OpTypePointer ${class} %u32
    ${globals}
  body: |
    OpBranch %fill
    %fill = OpLabel
    %k = OpPhi %u32 %u32_0 %entry %next %fill
    %one_at = OpAccessChain %ptr_item %one ${row} %k
    %two_at = OpAccessChain %ptr_item %two ${row} %k
    %up = OpIAdd %u32 %a %k
    %down = OpISub %u32 %c %k
    OpStore %one_at %up
    OpStore %two_at %down
    %next = OpIAdd %u32 %k %u32_1
    %more = OpULessThan %bool %next %length
    OpLoopMerge %filled %fill None
    OpBranchConditional %more %fill %filled
    %filled = OpLabel
    %index = OpUMod %u32 %dice %length
    %x_at = OpAccessChain %ptr_item %one ${row} %index
    %y_at = OpAccessChain %ptr_item %two ${row} %even
    OpCopyMemory %out0 %x_at
    OpCopyMemory %out1 %y_at
  expected: a + dice % ${length}, c - ${length - 1}
