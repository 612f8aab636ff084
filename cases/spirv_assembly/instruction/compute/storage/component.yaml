description: Four invocations each update one component of a vector, and must leave the others alone.
include: ../kernel.inc.yaml
params:
  scalar: [u8, u16, f16, i32, f64]
let:
  decorations: |
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %vectors ArrayStride ${4 * type.bytes}
    ${data_binding}
  definitions: |
    %vec4 = OpTypeVector ${T} 4
    %vectors = OpTypeRuntimeArray %vec4
    %block = OpTypeStruct %vectors
    %ptr_block = OpTypePointer StorageBuffer %block
    %data = OpVariable %ptr_block StorageBuffer
    %quarter = OpConstant %u32 ${count // 4}
  body: |
    %vector = OpUMod %u32 %global %quarter
    %component = OpUDiv %u32 %global %quarter ; under test
    %at = OpAccessChain %ptr_value %data %u32_0 %vector %component
    OpSelectionMerge %join None
    OpBranchConditional %coin0 %then %join
    %then = OpLabel
    OpStore %at %c ; under test
    OpBranch %join
    %join = OpLabel
  bind: ${bind_data}
  owner: i % 4 * ${count // 4} + i // 4
  check: {of: data, equals: "c[${owner}] if dice[${owner}] & 1 else data"}
buffers:
  data: {type: "${scalar}", count: "${count}", init: "${type.a}"}
