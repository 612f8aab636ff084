description: >-
  Invocations that share a counter each get a different value back, though a compiler may merge their atomics
  into one. Each marks the slot that its ticket names, so every slot must be marked.
include: cells.inc.yaml
params:
  op:
    increment: {instruction: "OpAtomicIIncrement %u32 ${on}", start: 0, step: 1}
    decrement: {instruction: "OpAtomicIDecrement %u32 ${on}", start: "${sharing}", step: 1}
    add: {instruction: "OpAtomicIAdd %u32 ${on} %u32_3", start: 0, step: 3}
  memory: [buffer, workgroup, image]
let:
  sharing: 63
  initial: (i + ${start}) * ${step}
  atomic: |
    %ticket = ${instruction} ; under test
    %turn = OpUDiv %u32 %ticket %u32_${step}
    %slot = OpUMod %u32 %turn %count
    %slot_at = OpAccessChain %ptr_value %out_buffer %u32_0 %slot
    OpStore %slot_at %ticket
  expected: i * ${step}
