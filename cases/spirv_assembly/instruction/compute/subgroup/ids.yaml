description: >-
  The invocations that share a SubgroupId are the ones that a subgroup operation joins, no two of them have the
  same lane, and both numbers are in range, whatever the shape of the workgroup.
include: peers.inc.yaml
params:
  shape:
    line: {size: 128}
    square: {size: 64, local_size: 8 8 1}
    box: {size: 42, local_size: 7 3 2, count: 378}
let:
  feature: Arithmetic
  inputs: "%subgroup_count"
  own_decorations: OpDecorate %subgroup_count BuiltIn NumSubgroups
  own_definitions: "%subgroup_count = OpVariable %ptr_input Input"
  tested: |
    %subgroups = OpLoad %u32 %subgroup_count
    %subgroup_exists = OpULessThan %bool %own_subgroup %subgroups
    %lane_exists = OpULessThan %bool %lane %lanes
    %in_range = OpLogicalAnd %bool %subgroup_exists %lane_exists
    %sum = OpGroupNonUniformIAdd %u32 %subgroup Reduce %c ; under test
    %others = OpISub %u32 %sum %c
    %got = OpSelect %u32 %in_range %others %none
  takes: "%takes = OpINotEqual %bool %peer_lane %lane"
  combine: "%combined = OpIAdd %u32 %so_far %peer"
