description: Broadcasts, shuffles and quad operations, wherever the lane that they read is active.
include: peers.inc.yaml
params:
  op:
    broadcast: {feature: Ballot, instruction: Broadcast, operand: "%k2", source: "OpCopyObject %u32 %k2", least_size: 4}
    broadcast_first:
      feature: Ballot
      instruction: BroadcastFirst
      operand: ""
      prepare: ""
      takes: "%takes = OpULessThan %bool %peer_lane %last_lane"
    shuffle: {feature: Shuffle, instruction: Shuffle, operand: "%source", source: "OpUMod %u32 %s %lanes"}
    shuffle_xor: {feature: Shuffle, instruction: ShuffleXor, operand: "%k3", source: "OpBitwiseXor %u32 %lane %k3"}
    shuffle_up: {feature: ShuffleRelative, instruction: ShuffleUp, operand: "%k2", source: "OpISub %u32 %lane %k2"}
    shuffle_down: {feature: ShuffleRelative, instruction: ShuffleDown, operand: "%k1", source: "OpIAdd %u32 %lane %k1"}
    quad_broadcast: {feature: Quad, instruction: QuadBroadcast, operand: "%k3", source: "OpBitwiseOr %u32 %lane %k3"}
    quad_horizontal: {feature: Quad, instruction: QuadSwap, operand: "%k0", source: "OpBitwiseXor %u32 %lane %k1"}
    quad_vertical: {feature: Quad, instruction: QuadSwap, operand: "%k1", source: "OpBitwiseXor %u32 %lane %k2"}
    quad_diagonal: {feature: Quad, instruction: QuadSwap, operand: "%k2", source: "OpBitwiseXor %u32 %lane %k3"}
  t: [u32, u8, f64]
  crowd: ${crowds}
exclude:
  - {t: [u8, f64], crowd: all}
  - {t: [u8, f64], op: [shuffle_xor, shuffle_down, quad_horizontal, quad_vertical, quad_broadcast]}
let:
  needs_peer: "true"
  prepare: "%source = ${source}"
  tested: "%got = OpGroupNonUniform${instruction} %${t} %subgroup %c ${operand} ; under test"
  takes: "%takes = OpIEqual %bool %peer_lane %source"
