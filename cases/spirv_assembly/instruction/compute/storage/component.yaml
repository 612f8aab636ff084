description: Four invocations each update one component of a vector, and must leave the others alone.
include: ../kernel.inc.yaml
params:
  t: [u8, u16, f16, i32, f64]
let:
  decorations: |
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %vectors ArrayStride ${4 * type.bytes}
    ${data_binding}
  definitions: |
    %vec4 = OpTypeVector %${t} 4
    %vectors = OpTypeRuntimeArray %vec4
    %block = OpTypeStruct %vectors
    %to_block = OpTypePointer StorageBuffer %block
    %data = OpVariable %to_block StorageBuffer
    %quarter = OpConstant %u32 ${count // 4}
  body: |
    %vector = OpUMod %u32 %n %quarter
    %component = OpUDiv %u32 %n %quarter ; under test
    %at = OpAccessChain %to_value %data %k0 %vector %component
    OpSelectionMerge %join None
    OpBranchConditional %p %then %join
    %then = OpLabel
    OpStore %at %c ; under test
    OpBranch %join
    %join = OpLabel
  bind: ${bind_data}
  owner: i % 4 * ${count // 4} + i // 4
  check: {of: data, equals: "c[${owner}] if s[${owner}] & 1 else data"}
buffers:
  data: {type: "${t}", count: "${count}", init: "${type.a}"}
