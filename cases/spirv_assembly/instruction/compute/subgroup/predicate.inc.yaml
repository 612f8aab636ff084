# %c is 0 or 1, and %vote the same as a Boolean. The share of ones grows from one workgroup to the next, so
# that subgroups of any size have unanimous votes and split ones.
include: peers.inc.yaml
let:
  c_values: random(2) < (0, 0.5, 1, 0.05, 0.95, 0.2, 0.8, 0.1, 0.9)[i // ${size}]
  prepare: "%vote = OpINotEqual %bool %c %u32_0"
  as_number: "%got = OpSelect %u32 %holds %u32_1 %u32_0"
