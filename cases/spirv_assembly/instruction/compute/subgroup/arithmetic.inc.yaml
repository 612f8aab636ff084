# A reduction or scan by `instruction`. One with no scalar opcode of its name, such as a minimum, gives
# `keep_better` as its `combine`, and the comparison `better`.
include: peers.inc.yaml
let:
  feature: Arithmetic
  tested: "%got = OpGroupNonUniform${instruction} %${t} %subgroup ${operation} %c ${cluster} ; under test"
  combine: "%combined = Op${instruction} %${t} %so_far %peer"
  keep_better: |
    %is_better = ${better} %bool %peer %so_far
    %combined = OpSelect %${t} %is_better %peer %so_far
