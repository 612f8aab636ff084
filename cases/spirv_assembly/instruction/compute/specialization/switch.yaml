description: One module, specialized to take each way through a switch; a cache must keep the pipelines apart.
include: ../kernel.inc.yaml
let:
  decorations: OpDecorate %key SpecId 0
  definitions: "%key = OpSpecConstant %i32 0"
  body: |
    OpSelectionMerge %join None
    OpSwitch %key %join -1 %negative 4 %positive ; under test
    %negative = OpLabel
    OpBranch %join
    %positive = OpLabel
    OpBranch %join
    %join = OpLabel
    %x = OpPhi %u32 %a %entry %b %negative %c %positive
    OpStore %out0 %x
steps:
  - dispatch: {groups: 6, bind: "${bind}", specialization: {0: -1}}
  - expect: {of: out, equals: b}
  - dispatch: {groups: 6, bind: "${bind}", specialization: {0: 4}}
  - expect: {of: out, equals: c}
  - dispatch: {groups: 6, bind: "${bind}"}
  - expect: {of: out, equals: a}
