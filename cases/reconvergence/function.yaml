description: Invocations that return from a function at different places meet again after the call.
include: tangles.inc.yaml
params:
  shape:
    early_return:
      functions: |
        void leave_early() {
          if (dice % 3 == 0) { PROBE(0); return; }
          PROBE(1);
        }
      code: |
        leave_early();
        PROBE(2);
      path: 0 if (${d} % 3 == 0, ${d} % 3, true, false)[${p}] else ${never}
    return_from_loops:
      functions: |
        void search() {
          for (uint outer = 0; outer < 2; outer++) {
            for (uint inner = 0; inner < 3; inner++) {
              if (3 * outer + inner == dice % 8) { PROBE(0); return; }
            }
            PROBE(1 + outer);
          }
        }
      code: |
        search();
        PROBE(3);
      path: (${d} % 8, 0, 0, 0)[${p}] if (${d} % 8 < 6, ${d} % 8 >= 3, ${d} % 8 >= 6, true)[${p}] else ${never}
    # The two calls are different tangles, although they run the same instruction.
    two_call_sites:
      functions: "void probe(uint p) { PROBE(p); }"
      code: |
        if (dice % 2 == 0) probe(0); else probe(0);
        probe(1);
      path: (${d} % 2, 0, ${never}, ${never})[${p}]
    return_from_main:
      code: |
        if (dice % 4 == 0) { PROBE(0); return; }
        PROBE(1);
        for (uint n = 0; n < 3; n++) {
          if (n == dice % 5) return;
        }
        PROBE(2);
      path: 0 if (${d} % 4 == 0, ${d} % 4, ${d} % 4 and ${d} % 5 >= 3, false)[${p}] else ${never}
