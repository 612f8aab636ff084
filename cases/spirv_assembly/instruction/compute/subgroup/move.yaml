description: Broadcasts, shuffles and quad operations, wherever the lane that they read is active.
include: peers.inc.yaml
params:
  op:
    broadcast: {feature: Ballot, instruction: Broadcast, operand: "%u32_2", source: "OpCopyObject %u32 %u32_2", least_size: 4}
    broadcast_first:
      feature: Ballot
      instruction: BroadcastFirst
      operand: ""
      prepare: ""
      takes: "%takes = OpULessThan %bool %peer_lane %last_lane"
    shuffle: {feature: Shuffle, instruction: Shuffle, operand: "%source", source: "OpUMod %u32 %dice %lanes"}
    shuffle_xor: {feature: Shuffle, instruction: ShuffleXor, operand: "%u32_3", source: "OpBitwiseXor %u32 %lane %u32_3"}
    shuffle_up: {feature: ShuffleRelative, instruction: ShuffleUp, operand: "%u32_2", source: "OpISub %u32 %lane %u32_2"}
    shuffle_down: {feature: ShuffleRelative, instruction: ShuffleDown, operand: "%u32_1", source: "OpIAdd %u32 %lane %u32_1"}
    quad_broadcast: {feature: Quad, instruction: QuadBroadcast, operand: "%u32_3", source: "OpBitwiseOr %u32 %lane %u32_3"}
    quad_horizontal: {feature: Quad, instruction: QuadSwap, operand: "%u32_0", source: "OpBitwiseXor %u32 %lane %u32_1"}
    quad_vertical: {feature: Quad, instruction: QuadSwap, operand: "%u32_1", source: "OpBitwiseXor %u32 %lane %u32_2"}
    quad_diagonal: {feature: Quad, instruction: QuadSwap, operand: "%u32_2", source: "OpBitwiseXor %u32 %lane %u32_3"}
  scalar: [u32, u8, f64]
  crowd: ${crowds}
exclude:
  - {scalar: [u8, f64], crowd: all}
  - {scalar: [u8, f64], op: [shuffle_xor, shuffle_down, quad_horizontal, quad_vertical, quad_broadcast]}
let:
  needs_peer: "true"
  prepare: "%source = ${source}"
  tested: "%got = OpGroupNonUniform${instruction} ${T} %subgroup %c ${operand} ; under test"
  takes: "%takes = OpIEqual %bool %peer_lane %source"
