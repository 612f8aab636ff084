description: Ballots, the instructions that read them, and the built-in masks, in a divergent branch.
include: predicate.inc.yaml
params:
  op:
    bits:
      read: |
        %word = OpShiftRightLogical %u32 %lane %u32_5
        %got = OpVectorExtractDynamic %u32 %ballot %word
      takes: |
        %difference = OpBitwiseXor %u32 %peer_lane %lane
        %takes = OpULessThan %bool %difference %u32_32
      combine: |
        %place = OpUMod %u32 %peer_lane %u32_32
        %bit = OpShiftLeftLogical %u32 %peer %place
        %combined = OpBitwiseOr %u32 %so_far %bit
    count: {read: "${bit_count} Reduce %ballot ; under test"}
    count_inclusive: {read: "${bit_count} InclusiveScan %ballot ; under test", takes: "${scans.inclusive.takes}"}
    count_exclusive: {read: "${bit_count} ExclusiveScan %ballot ; under test", takes: "${scans.exclusive.takes}"}
    inverse:
      read: "%holds = OpGroupNonUniformInverseBallot %bool %subgroup %ballot ; under test\n${as_number}"
      takes: "%takes = OpIEqual %bool %peer_lane %lane"
    extract:
      read: "%holds = OpGroupNonUniformBallotBitExtract %bool %subgroup %ballot %source ; under test\n${as_number}"
      takes: "%takes = OpIEqual %bool %peer_lane %source"
    find_lowest:
      read: "%got = OpGroupNonUniformBallotFindLSB %u32 %subgroup %ballot ; under test"
      identity: 1000
      better: OpULessThan
      needs_peer: "true"
      takes: "%takes = OpINotEqual %bool %peer %u32_0"
      combine: ${keep_better_lane}
    find_highest:
      read: "%got = OpGroupNonUniformBallotFindMSB %u32 %subgroup %ballot ; under test"
      better: OpUGreaterThan
      needs_peer: "true"
      takes: "%takes = OpINotEqual %bool %peer %u32_0"
      combine: ${keep_better_lane}
    equal_mask: {mask: Eq, read: "${count_masked}", takes: "%takes = OpIEqual %bool %peer_lane %lane"}
    less_mask: {mask: Lt, read: "${count_masked}", takes: "${scans.exclusive.takes}"}
    less_equal_mask: {mask: Le, read: "${count_masked}", takes: "${scans.inclusive.takes}"}
    greater_mask: {mask: Gt, read: "${count_masked}", takes: "%takes = OpUGreaterThan %bool %peer_lane %lane"}
    greater_equal_mask: {mask: Ge, read: "${count_masked}", takes: "%takes = OpUGreaterThanEqual %bool %peer_lane %lane"}
let:
  feature: Ballot
  flow: ${divergent}
  mask: Eq
  inputs: "%mask_id"
  own_decorations: OpDecorate %mask_id BuiltIn Subgroup${mask}Mask
  own_definitions: |
    %u32_32 = OpConstant %u32 32
    %u32x4 = OpTypeVector %u32 4
    %ptr_mask = OpTypePointer Input %u32x4
    %mask_id = OpVariable %ptr_mask Input
  prepare: |
    %vote = OpINotEqual %bool %c %u32_0
    %source = OpUMod %u32 %dice %lanes
  tested: "%ballot = OpGroupNonUniformBallot %u32x4 %subgroup %vote ; under test\n${read}"
  combine: "%combined = OpIAdd %u32 %so_far %peer"
  bit_count: "%got = OpGroupNonUniformBallotBitCount %u32 %subgroup"
  count_masked: |
    %mask = OpLoad %u32x4 %mask_id
    %masked = OpBitwiseAnd %u32x4 %ballot %mask ; under test
    ${bit_count} Reduce %masked
  keep_better_lane: |
    %is_better = ${better} %bool %peer_lane %so_far
    %combined = OpSelect %u32 %is_better %peer_lane %so_far
