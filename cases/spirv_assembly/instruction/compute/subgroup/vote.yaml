description: Votes, elections, and reductions and scans of Booleans.
include: predicate.inc.yaml
params:
  op:
    all: {instruction: All %bool %subgroup %vote, identity: 1, fold: OpBitwiseAnd}
    any: {instruction: Any %bool %subgroup %vote, fold: OpBitwiseOr}
    all_equal:
      instruction: AllEqual %bool %subgroup %c
      identity: 1
      takes: "%takes = OpINotEqual %bool %peer %c"
      combine: "%combined = OpCopyObject %u32 %u32_0"
    elect:
      instruction: Elect %bool %subgroup
      identity: 1
      takes: ${scans.exclusive.takes}
      combine: "%combined = OpCopyObject %u32 %u32_0"
    and_exclusive:
      feature: Arithmetic
      instruction: LogicalAnd %bool %subgroup ExclusiveScan %vote
      identity: 1
      takes: ${scans.exclusive.takes}
      fold: OpBitwiseAnd
    or_inclusive:
      feature: Arithmetic
      instruction: LogicalOr %bool %subgroup InclusiveScan %vote
      takes: ${scans.inclusive.takes}
      fold: OpBitwiseOr
    xor_reduce: {feature: Arithmetic, instruction: LogicalXor %bool %subgroup Reduce %vote, fold: OpBitwiseXor}
  crowd: ${crowds}
let:
  feature: Vote
  tested: "%holds = OpGroupNonUniform${instruction} ; under test\n${as_number}"
  combine: "%combined = ${fold} %u32 %so_far %peer"
