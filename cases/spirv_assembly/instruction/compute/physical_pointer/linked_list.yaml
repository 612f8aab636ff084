description: One dispatch links nodes by storing pointers; the next follows them for a few steps.
include: [../kernel.inc.yaml, physical.inc.yaml]
let:
  memory_model: PhysicalStorageBuffer64 GLSL450
  decorations: |
    OpDecorate %linking SpecId 0
    OpMemberDecorate %node 0 Offset 0
    OpMemberDecorate %node 1 Offset 8
    OpDecorate %ptr_node ArrayStride 16
    OpDecorate %holder Block
    OpMemberDecorate %holder 0 Offset 0
    ${data_binding}
  definitions: |
    %linking = OpSpecConstantFalse %bool
    OpTypeForwardPointer %ptr_node PhysicalStorageBuffer
    %node = OpTypeStruct %u32 %ptr_node
    %ptr_node = OpTypePointer PhysicalStorageBuffer %node
    %ptr_payload = OpTypePointer PhysicalStorageBuffer %u32
    %ptr_link = OpTypePointer PhysicalStorageBuffer %ptr_node
    %holder = OpTypeStruct %ptr_node
    %ptr_holder = OpTypePointer StorageBuffer %holder
    %ptr_address = OpTypePointer StorageBuffer %ptr_node
    %data = OpVariable %ptr_holder StorageBuffer
  body: |
    %nodes_at = OpAccessChain %ptr_address %data %u32_0
    %nodes = OpLoad %ptr_node %nodes_at
    %own = OpPtrAccessChain %ptr_node %nodes %global
    %steps = OpBitwiseAnd %u32 %global %u32_3
    OpSelectionMerge %end None
    OpBranchConditional %linking %link %follow
    %link = OpLabel
    %successor = OpUMod %u32 %dice %count
    %other = OpPtrAccessChain %ptr_node %nodes %successor
    %made = OpCompositeConstruct %node %c %other
    OpStore %own %made Aligned 16
    OpBranch %end
    %follow = OpLabel
    %here = OpPhi %ptr_node %own %entry %there %follow ; under test
    %turn = OpPhi %u32 %u32_0 %entry %next %follow
    %link_at = OpAccessChain %ptr_link %here %u32_1
    %there = OpLoad %ptr_node %link_at Aligned 8 ; under test
    %next = OpIAdd %u32 %turn %u32_1
    %more = OpULessThan %bool %turn %steps
    OpLoopMerge %arrived %follow None
    OpBranchConditional %more %follow %arrived
    %arrived = OpLabel
    %payload_at = OpAccessChain %ptr_payload %here %u32_0
    %x = OpLoad %u32 %payload_at Aligned 16
    OpStore %out0 %x
    OpBranch %end
    %end = OpLabel
  bind: {0: a, 1: b, 2: c, 3: dice, 4: out, 5: address}
buffers:
  data: {type: uvec4, count: "${count}"}
  next: {type: u32, count: "${count}", init: "dice % ${count}"}
steps:
  - dispatch: {groups: 6, bind: "${bind}", specialization: {0: 1}}
  - dispatch: {groups: 6, bind: "${bind}"}
  - expect: {of: out, equals: "c[(i, next, next[next], next[next[next]])[i % 4]]"}
