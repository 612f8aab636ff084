description: Message passing through workgroup memory, with the flag there too.
include: pairs.inc.yaml
params:
  order:
    atomics:
      raise: atomicStore(shared_flags[own % 64], 1u, ${releasing});
      look: uint raised = atomicLoad(shared_flags[partner % 64], ${acquiring});
    fences:
      raise: |
        memoryBarrier(${releasing});
        atomicStore(shared_flags[own % 64], 1u, RELAXED);
      look: |
        uint raised = atomicLoad(shared_flags[partner % 64], RELAXED);
        memoryBarrier(${acquiring});
exclude:
  - {scope: [queue_family, device]}
let:
  declarations: |
    layout(binding = 1) buffer Unused { uint messages[]; };
    shared uint shared_flags[64], shared_messages[64];
  releasing: SCOPE, gl_StorageSemanticsShared, gl_SemanticsRelease | gl_SemanticsMakeAvailable
  acquiring: SCOPE, gl_StorageSemanticsShared, gl_SemanticsAcquire | gl_SemanticsMakeVisible
  code: |
    shared_flags[own % 64] = shared_messages[own % 64] = 0;
    barrier();
    shared_messages[own % 64] = own + 1;
    ${raise}
    ${look}
    if (raised != 0) outcome = shared_messages[partner % 64] == partner + 1 ? ORDERED : FORBIDDEN;
