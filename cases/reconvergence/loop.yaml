description: Each iteration of a loop is a tangle of its own, and all invocations meet again after the loop.
include: tangles.inc.yaml
params:
  shape:
    iterations:
      code: |
        for (uint n = 0; n < dice % 4; n++) PROBE(n);
        PROBE(3);
      path: 0 if ${p} < ${d} % 4 or ${p} == 3 else ${never}
    # The block that breaks still belongs to its iteration, so a compiler must not move it after the loop.
    break:
      code: |
        for (uint n = 0; ; n++) {
          if (n == dice % 5) { PROBE(0); break; }
        }
        PROBE(1);
      path: (${d} % 5, 0, ${never}, ${never})[${p}]
    # A compiler must not keep just the last iteration's probe, and move that after the loop.
    last_iteration:
      code: |
        uint n = 0, tangle;
        do tangle = subgroupOr(own_bit); while (n++ < dice % 4);
        tangles[SLOT(0)] = dice % 4 == 3 ? tangle | together[SLOT(0)] & ~own_subgroup : 0;
      path: 0 if ${p} == 0 and ${d} % 4 == 3 else ${never}
    continue:
      code: |
        for (uint n = 0; n < 2; PROBE(2 + n), n++) {
          if ((dice >> n) % 2 == 0) continue;
          PROBE(n);
        }
      path: 0 if ${p} >= 2 or (${d} >> ${p}) % 2 else ${never}
    nested:
      code: |
        for (uint outer = 0; outer < 2; outer++) {
          for (uint inner = 0; ; inner++) {
            if (inner == (dice >> 8 * outer) % 3) { PROBE(outer); break; }
          }
          PROBE(2 + outer);
        }
      path: (${d} % 3, (${d} >> 8) % 3, 0, 0)[${p}]
    in_a_branch:
      code: |
        if (dice % 4 != 0) {
          for (uint n = 0; ; n++) {
            if (n == dice % 3) { PROBE(0); break; }
          }
          PROBE(1);
        }
        PROBE(2);
      path: (${d} % 3, 0)[${p} % 2] if ${p} < 2 and ${d} % 4 else 0 if ${p} == 2 else ${never}
    # How shaders make a value uniform: each iteration serves the invocations that have the first one's value.
    waterfall:
      code: |
        for (;;) {
          if (subgroupBroadcastFirst(dice % 7) == dice % 7) { PROBE(0); break; }
        }
        PROBE(1);
      path: (${d} % 7, 0, ${never}, ${never})[${p}]
