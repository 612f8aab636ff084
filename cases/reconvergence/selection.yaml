description: Invocations part at a selection, stay apart inside it, and meet again at its merge block.
include: tangles.inc.yaml
params:
  shape:
    if_else:
      code: |
        PROBE(0);
        if (dice % 2 == 0) PROBE(1); else PROBE(2);
        PROBE(3);
      path: (0, ${never} if ${d} % 2 else 0, 0 if ${d} % 2 else ${never}, 0)[${p}]
    # A compiler must not merge the two branches.
    same_code_in_both_branches:
      code: |
        if (dice % 2 == 0) PROBE(0); else PROBE(0);
        if (dice % 3 == 0) { PROBE(1); } else if (dice % 3 == 1) { PROBE(1); } else { PROBE(1); }
        PROBE(2);
      path: (${d} % 2, ${d} % 3, 0, ${never})[${p}]
    nested:
      code: |
        if (dice % 4 != 0) {
          if (dice % 3 != 0) PROBE(0); else PROBE(0);
          PROBE(1);
        } else {
          PROBE(1);
        }
        PROBE(2);
      path: (${d} % 3 == 0 if ${d} % 4 else ${never}, ${d} % 4 == 0, 0, ${never})[${p}]
    # A compiler that sees the same condition twice must not go straight from one branch to the other.
    repeated_condition:
      code: |
        if (dice % 2 == 0) PROBE(0);
        PROBE(1);
        if (dice % 2 == 0) PROBE(2);
        PROBE(3);
      path: ${never} if ${d} % 2 and ${p} % 2 == 0 else 0
    short_circuit:
      functions: "bool probe(uint p) { PROBE(p); return dice % 3 != 0; }"
      code: |
        if (dice % 2 == 0 && probe(0)) PROBE(1);
        if (dice % 2 == 0 || probe(2)) PROBE(3);
      path: 0 if (${d} % 2 == 0, ${d} % 2 == 0 and ${d} % 3, ${d} % 2, ${d} % 2 == 0 or ${d} % 3)[${p}] else ${never}
    # Each case has one selector. With more, the driver may choose whether they run together.
    switch:
      code: |
        switch (dice % 4) {
          case 0: PROBE(0); break;
          case 1: PROBE(0); PROBE(1); break;
          case 2: PROBE(1); break;
          default: PROBE(0);
        }
        PROBE(2);
      path: ${d} % 4 * (${p} < 2) if (${d} % 4 != 2, 1 <= ${d} % 4 <= 2, true, false)[${p}] else ${never}
    break_from_switch:
      code: |
        switch (dice % 2) {
          case 0:
            if (dice % 3 == 0) { PROBE(0); break; }
            PROBE(1);
            break;
          default: PROBE(2);
        }
        PROBE(3);
      path: 0 if (${d} % 6 == 0, ${d} % 2 == 0 and ${d} % 3, ${d} % 2, true)[${p}] else ${never}
