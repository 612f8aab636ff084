description: A function loads and stores through two pointers, which are the same variable in some calls.
include: ../kernel.inc.yaml
params:
  storage:
    function: {class: Function, variables: "${declarations}"}
    private: {class: Private, globals: "${declarations}"}
  scalar: [u32, u16, u64]
let:
  results: 2
  globals: ""
  declarations: "%u = OpVariable %ptr_item ${class}\n%v = OpVariable %ptr_item ${class}"
  decorations: "OpDecorate %left Aliased\nOpDecorate %right Aliased"
  definitions: |
    %ptr_item = OpTypePointer ${class} ${T}
    %mixer = OpTypeFunction %void %ptr_item %ptr_item ${T}
    ${globals}
  functions: |
    %mix = OpFunction %void None %mixer
    %left = OpFunctionParameter %ptr_item
    %right = OpFunctionParameter %ptr_item
    %given = OpFunctionParameter ${T}
    %mix_start = OpLabel
    %kept = OpLoad ${T} %left
    OpStore %left %given
    %seen = OpLoad ${T} %right
    %sum = OpIAdd ${T} %kept %seen
    OpStore %right %sum
    OpReturn
    OpFunctionEnd
  body: |
    OpStore %u %a
    OpStore %v %b
    OpSelectionMerge %join None
    OpBranchConditional %coin0 %same %distinct
    %same = OpLabel
    %one = OpFunctionCall %void %mix %u %u %c
    OpBranch %join
    %distinct = OpLabel
    %two = OpFunctionCall %void %mix %u %v %c ; under test
    OpBranch %join
    %join = OpLabel
    OpCopyMemory %out0 %u
    OpCopyMemory %out1 %v
  expected: a + c if ${coin0} else c, b if ${coin0} else a + b
