description: Relaxed atomics on one location are seen in one order, so a second read never finds an older value.
include: pairs.inc.yaml
let:
  code: |
    atomicStore(flags[own], 1u, RELAXED);
    uint first = atomicLoad(flags[partner], RELAXED);
    atomicStore(flags[own], 2u, RELAXED);
    uint second = atomicLoad(flags[partner], RELAXED);
    if (first != 0) outcome = first <= second && second <= 2 ? ORDERED : FORBIDDEN;
