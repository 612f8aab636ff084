description: Physical pointers from every instruction that can pass one on.
include: [../origins.inc.yaml, physical.inc.yaml]
exclude:
  - {use: [atomic, between_direct_accesses], origin: [phi, walk, swapped_in_loop, returned, private_variable, null_not_taken]}
let:
  holder_mark: OpDecorate %held AliasedPointer
  null_constant: "%uvec2 = OpTypeVector %u32 2\n%no_bits = OpConstantNull %uvec2"
  null_value: "%null = OpBitcast %ptr_item %no_bits"
