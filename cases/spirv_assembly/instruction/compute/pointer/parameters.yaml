description: A function loads and stores through two pointers, which are the same variable in some calls.
include: ../kernel.inc.yaml
params:
  storage:
    function: {class: Function, variables: "${declarations}"}
    private: {class: Private, globals: "${declarations}"}
  t: [u32, u16, u64]
let:
  results: 2
  globals: ""
  declarations: "%u = OpVariable %to_item ${class}\n%v = OpVariable %to_item ${class}"
  decorations: "OpDecorate %left Aliased\nOpDecorate %right Aliased"
  definitions: |
    %to_item = OpTypePointer ${class} %${t}
    %mixer = OpTypeFunction %void %to_item %to_item %${t}
    ${globals}
  functions: |
    %mix = OpFunction %void None %mixer
    %left = OpFunctionParameter %to_item
    %right = OpFunctionParameter %to_item
    %given = OpFunctionParameter %${t}
    %mix_start = OpLabel
    %kept = OpLoad %${t} %left
    OpStore %left %given
    %seen = OpLoad %${t} %right
    %sum = OpIAdd %${t} %kept %seen
    OpStore %right %sum
    OpReturn
    OpFunctionEnd
  body: |
    OpStore %u %a
    OpStore %v %b
    OpSelectionMerge %join None
    OpBranchConditional %p %same %distinct
    %same = OpLabel
    %one = OpFunctionCall %void %mix %u %u %c
    OpBranch %join
    %distinct = OpLabel
    %two = OpFunctionCall %void %mix %u %v %c ; under test
    OpBranch %join
    %join = OpLabel
    OpCopyMemory %out0 %u
    OpCopyMemory %out1 %v
  expected: a + c if ${p} else c, b if ${p} else a + b
