description: One dispatch links nodes by storing pointers; the next follows them for a few steps.
include: [../kernel.inc.yaml, physical.inc.yaml]
let:
  memory_model: PhysicalStorageBuffer64 GLSL450
  decorations: |
    OpDecorate %linking SpecId 0
    OpMemberDecorate %node 0 Offset 0
    OpMemberDecorate %node 1 Offset 8
    OpDecorate %to_node ArrayStride 16
    OpDecorate %holder Block
    OpMemberDecorate %holder 0 Offset 0
    ${data_binding}
  definitions: |
    %linking = OpSpecConstantFalse %bool
    OpTypeForwardPointer %to_node PhysicalStorageBuffer
    %node = OpTypeStruct %u32 %to_node
    %to_node = OpTypePointer PhysicalStorageBuffer %node
    %to_payload = OpTypePointer PhysicalStorageBuffer %u32
    %to_link = OpTypePointer PhysicalStorageBuffer %to_node
    %holder = OpTypeStruct %to_node
    %to_holder = OpTypePointer StorageBuffer %holder
    %to_address = OpTypePointer StorageBuffer %to_node
    %data = OpVariable %to_holder StorageBuffer
  body: |
    %nodes_at = OpAccessChain %to_address %data %k0
    %nodes = OpLoad %to_node %nodes_at
    %own = OpPtrAccessChain %to_node %nodes %n
    %steps = OpBitwiseAnd %u32 %n %k3
    OpSelectionMerge %end None
    OpBranchConditional %linking %link %follow
    %link = OpLabel
    %successor = OpUMod %u32 %s %count
    %other = OpPtrAccessChain %to_node %nodes %successor
    %made = OpCompositeConstruct %node %c %other
    OpStore %own %made Aligned 16
    OpBranch %end
    %follow = OpLabel
    %here = OpPhi %to_node %own %entry %there %follow ; under test
    %turn = OpPhi %u32 %k0 %entry %next %follow
    %link_at = OpAccessChain %to_link %here %k1
    %there = OpLoad %to_node %link_at Aligned 8 ; under test
    %next = OpIAdd %u32 %turn %k1
    %more = OpULessThan %bool %turn %steps
    OpLoopMerge %arrived %follow None
    OpBranchConditional %more %follow %arrived
    %arrived = OpLabel
    %payload_at = OpAccessChain %to_payload %here %k0
    %x = OpLoad %u32 %payload_at Aligned 16
    OpStore %out0 %x
    OpBranch %end
    %end = OpLabel
  bind: {0: a, 1: b, 2: c, 3: s, 4: out, 5: address}
buffers:
  data: {type: uvec4, count: "${count}"}
  next: {type: u32, count: "${count}", init: "s % ${count}"}
steps:
  - dispatch: {groups: 6, bind: "${bind}", specialization: {0: 1}}
  - dispatch: {groups: 6, bind: "${bind}"}
  - expect: {of: out, equals: "c[(i, next, next[next], next[next[next]])[i % 4]]"}
