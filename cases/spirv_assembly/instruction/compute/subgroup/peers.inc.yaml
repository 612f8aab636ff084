# Checks a subgroup instruction against scalar code in the same shader. The host cannot work out the results,
# because the driver chooses which invocations form a subgroup.
#
# Each active invocation runs `tested`, which defines %got. It then writes its subgroup, its %lane and its %c to
# workgroup memory, and loops over what all the others wrote. Its peers are the active invocations of its own
# subgroup, itself included. The two results go to `out` and `data`, which must be the same.
#
# A family describes the scalar code:
#   identity     what %so_far starts as
#   takes        defines %takes: whether the peer with %peer_lane and the value %peer counts
#   combine      defines %combined, the next %so_far, for a peer that counts
#   needs_peer   "true" if the result is undefined where no peer counts. It is then not compared
include: ../kernel.inc.yaml
let:
  # Who is active. Inside a divergent branch, only maximal reconvergence promises that all the invocations of a
  # subgroup that took it run together. So the cases that diverge declare that mode.
  crowds:
    all: {}
    partial: {size: 42, count: 378}  # the last subgroup of a workgroup is not full
    some: {size: 42, count: 378, flow: "${divergent}"}
  uniform: {active: "%true", extension: "", mode: ""}
  divergent:
    active: "%chosen"
    extension: OpExtension "SPV_KHR_maximal_reconvergence"
    mode: OpExecutionMode %main MaximallyReconvergesKHR
  flow: ${uniform}

  identity: 0
  takes: "%takes = OpCopyObject %bool %true"
  combine: "%combined = OpCopyObject ${T} %peer"
  needs_peer: "false"
  least_size: 1  # of a subgroup; in a smaller one, nobody is active
  prepare: ""  # instructions before the branch
  finish: OpCopyObject ${T}  # applied to both results

  inputs: ""
  own_capabilities: ""
  own_decorations: ""
  own_definitions: ""
  capabilities: |
    OpCapability GroupNonUniform
    OpCapability GroupNonUniform${feature}
    ${own_capabilities}
    ${flow.extension}
  modes: |
    OpExecutionMode %main LocalSize ${local_size}
    ${flow.mode}
  interface: "%subgroup_id %lane_id %subgroup_size ${inputs}"
  decorations: |
    OpDecorate %subgroup_id BuiltIn SubgroupId
    OpDecorate %lane_id BuiltIn SubgroupLocalInvocationId
    OpDecorate %subgroup_size BuiltIn SubgroupSize
    ${data_binding}
    ${own_decorations}
  definitions: |
    %none = OpConstant %u32 0xffffffff
    %zero = OpConstant ${T} 0
    %one = OpConstant ${T} 1
    %identity = OpConstant ${T} ${identity}
    %record = OpTypeStruct %u32 %u32 ${T}
    %list = OpTypeArray %record %size
    %ptr_list = OpTypePointer Workgroup %list
    %ptr_record = OpTypePointer Workgroup %record
    %shared = OpVariable %ptr_list Workgroup
    %subgroup_id = OpVariable %ptr_input Input
    %lane_id = OpVariable %ptr_input Input
    %subgroup_size = OpVariable %ptr_input Input
    %data = OpVariable %ptr_value_block StorageBuffer
    ${own_definitions}
  body: |
    %own_subgroup = OpLoad %u32 %subgroup_id
    %lane = OpLoad %u32 %lane_id
    %lanes = OpLoad %u32 %subgroup_size
    %chosen = OpLogicalOr %bool %coin0 %coin2
    %wide_enough = OpUGreaterThanEqual %bool %lanes %u32_${least_size}
    %active = OpLogicalAnd %bool ${flow.active} %wide_enough
    ${prepare}
    OpSelectionMerge %join None
    OpBranchConditional %active %then %join
    %then = OpLabel
    ${tested}
    OpBranch %join
    %join = OpLabel
    %result = OpPhi ${T} %got %then %zero %entry
    %key = OpSelect %u32 %active %own_subgroup %none
    %published = OpCompositeConstruct %record %key %lane %c
    %own = OpAccessChain %ptr_record %shared %local
    OpStore %own %published
    OpControlBarrier %workgroup %workgroup %sync_shared
    OpBranch %loop
    %loop = OpLabel
    %k = OpPhi %u32 %u32_0 %join %next %loop
    %so_far = OpPhi ${T} %identity %join %reference %loop
    %last_lane = OpPhi %u32 %none %join %taken_lane %loop
    %peer_at = OpAccessChain %ptr_record %shared %k
    %seen = OpLoad %record %peer_at
    %peer_key = OpCompositeExtract %u32 %seen 0
    %peer_lane = OpCompositeExtract %u32 %seen 1
    %peer = OpCompositeExtract ${T} %seen 2
    ${takes}
    ${combine}
    %is_peer = OpIEqual %bool %peer_key %own_subgroup
    %taken = OpLogicalAnd %bool %is_peer %takes
    %reference = OpSelect ${T} %taken %combined %so_far
    %taken_lane = OpSelect %u32 %taken %peer_lane %last_lane
    %next = OpIAdd %u32 %k %u32_1
    %more = OpULessThan %bool %next %size
    OpLoopMerge %done %loop DontUnroll
    OpBranchConditional %more %loop %done
    %done = OpLabel
    %alone = OpIEqual %bool %taken_lane %none
    %undefined = OpLogicalAnd %bool %alone %${needs_peer}
    %defined = OpSelect %bool %undefined %false %active
    %left = OpSelect ${T} %defined %result %zero
    %right = OpSelect ${T} %defined %reference %zero
    %left_finished = ${finish} %left
    %right_finished = ${finish} %right
    %reference_at = OpAccessChain %ptr_value %data %u32_0 %global
    OpStore %out0 %left_finished
    OpStore %reference_at %right_finished
  bind: ${bind_data}
  check: {of: out, same_as: data}
  scans:
    reduce: {operation: Reduce, cluster: ""}
    inclusive: {operation: InclusiveScan, cluster: "", takes: "%takes = OpULessThanEqual %bool %peer_lane %lane"}
    exclusive: {operation: ExclusiveScan, cluster: "", takes: "%takes = OpULessThan %bool %peer_lane %lane"}
    clustered:
      operation: ClusteredReduce
      cluster: "%u32_4"
      least_size: 4
      own_capabilities: OpCapability GroupNonUniformClustered
      takes: |
        %difference = OpBitwiseXor %u32 %peer_lane %lane
        %takes = OpULessThan %bool %difference %u32_4
buffers:
  data: {type: "${scalar}", count: "${count}"}
