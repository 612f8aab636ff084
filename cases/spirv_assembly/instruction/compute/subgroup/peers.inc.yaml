# Which invocations form a subgroup is the driver's choice, so the host cannot know the results. Instead each
# invocation publishes its subgroup, %lane and %c in workgroup memory, and works out what `tested` must leave
# in %got with scalar code: from `identity`, it applies `combine` to %so_far for every active peer (with
# %peer_lane and %peer) for which `takes` holds. Where `needs_peer`, a result with no such peer is undefined.
include: ../kernel.inc.yaml
let:
  crowds:
    all: {active: "%true"}
    # The last subgroup is not full either.
    some: {active: "%chosen", size: 42, count: 378}
  needs_peer: "false"
  least_size: 1
  identity: 0
  prepare: ""
  takes: "%takes = OpCopyObject %bool %true"
  combine: "%combined = OpCopyObject %${t} %peer"
  finish: OpCopyObject %${t}
  inputs: ""
  own_decorations: ""
  own_definitions: ""
  capabilities: "OpCapability GroupNonUniform\nOpCapability GroupNonUniform${feature}\n${own_capabilities}"
  own_capabilities: ""
  interface: "%subgroup_id %lane_id %subgroup_size ${inputs}"
  decorations: |
    OpDecorate %subgroup_id BuiltIn SubgroupId
    OpDecorate %lane_id BuiltIn SubgroupLocalInvocationId
    OpDecorate %subgroup_size BuiltIn SubgroupSize
    ${data_binding}
    ${own_decorations}
  definitions: |
    %none = OpConstant %u32 0xffffffff
    %zero = OpConstant %${t} 0
    %one = OpConstant %${t} 1
    %identity = OpConstant %${t} ${identity}
    %record = OpTypeStruct %u32 %u32 %${t}
    %list = OpTypeArray %record %size
    %to_list = OpTypePointer Workgroup %list
    %to_record = OpTypePointer Workgroup %record
    %shared = OpVariable %to_list Workgroup
    %subgroup_id = OpVariable %to_input Input
    %lane_id = OpVariable %to_input Input
    %subgroup_size = OpVariable %to_input Input
    %data = OpVariable %to_value_block StorageBuffer
    ${own_definitions}
  body: |
    %team = OpLoad %u32 %subgroup_id
    %lane = OpLoad %u32 %lane_id
    %lanes = OpLoad %u32 %subgroup_size
    %chosen = OpLogicalOr %bool %p %r
    %wide_enough = OpUGreaterThanEqual %bool %lanes %k${least_size}
    %active = OpLogicalAnd %bool ${active} %wide_enough
    ${prepare}
    OpSelectionMerge %join None
    OpBranchConditional %active %then %join
    %then = OpLabel
    ${tested}
    OpBranch %join
    %join = OpLabel
    %result = OpPhi %${t} %got %then %zero %entry
    %key = OpSelect %u32 %active %team %none
    %published = OpCompositeConstruct %record %key %lane %c
    %own = OpAccessChain %to_record %shared %local
    OpStore %own %published
    OpControlBarrier %workgroup %workgroup %sync_shared
    OpBranch %loop
    %loop = OpLabel
    %k = OpPhi %u32 %k0 %join %next %loop
    %so_far = OpPhi %${t} %identity %join %reference %loop
    %last_lane = OpPhi %u32 %none %join %taken_lane %loop
    %peer_at = OpAccessChain %to_record %shared %k
    %seen = OpLoad %record %peer_at
    %peer_key = OpCompositeExtract %u32 %seen 0
    %peer_lane = OpCompositeExtract %u32 %seen 1
    %peer = OpCompositeExtract %${t} %seen 2
    ${takes}
    ${combine}
    %is_peer = OpIEqual %bool %peer_key %team
    %taken = OpLogicalAnd %bool %is_peer %takes
    %reference = OpSelect %${t} %taken %combined %so_far
    %taken_lane = OpSelect %u32 %taken %peer_lane %last_lane
    %next = OpIAdd %u32 %k %k1
    %more = OpULessThan %bool %next %size
    OpLoopMerge %done %loop DontUnroll
    OpBranchConditional %more %loop %done
    %done = OpLabel
    %alone = OpIEqual %bool %taken_lane %none
    %undefined = OpLogicalAnd %bool %alone %${needs_peer}
    %defined = OpSelect %bool %undefined %false %active
    %left = OpSelect %${t} %defined %result %zero
    %right = OpSelect %${t} %defined %reference %zero
    %left_finished = ${finish} %left
    %right_finished = ${finish} %right
    %reference_at = OpAccessChain %to_value %data %k0 %n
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
      cluster: "%k4"
      least_size: 4
      own_capabilities: OpCapability GroupNonUniformClustered
      takes: |
        %difference = OpBitwiseXor %u32 %peer_lane %lane
        %takes = OpULessThan %bool %difference %k4
buffers:
  data: {type: "${t}", count: "${count}"}
