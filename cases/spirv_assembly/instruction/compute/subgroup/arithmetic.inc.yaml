# A reduction or scan by `instruction`. The scalar code uses the opcode of the same name, such as OpIAdd.
# A minimum or maximum has none, so it sets `combine` to `keep_better`, and `better` to a comparison.
include: peers.inc.yaml
let:
  feature: Arithmetic
  tested: "%got = OpGroupNonUniform${instruction} ${T} %subgroup ${operation} %c ${cluster} ; under test"
  combine: "%combined = Op${instruction} ${T} %so_far %peer"
  keep_better: |
    %is_better = ${better} %bool %peer %so_far
    %combined = OpSelect ${T} %is_better %peer %so_far
