# The ways to release a flag and to acquire it, and the kinds of memory that a message can be in.
include: pairs.inc.yaml
params:
  order:
    atomics:
      raise: atomicStore(flags[own], 1u, ${releasing});
      look: uint raised = atomicLoad(flags[partner], ${acquiring});
    fences: &fences
      raise: |
        memoryBarrier(${releasing});
        atomicStore(flags[own], 1u, RELAXED);
      look: |
        uint raised = atomicLoad(flags[partner], RELAXED);
        memoryBarrier(${acquiring});
    fence_then_atomic:
      <<: *fences
      look: uint raised = atomicLoad(flags[partner], ${acquiring});
    # A relaxed update after the release belongs to its release sequence, so seeing it is as good.
    release_sequence:
      raise: |
        atomicExchange(flags[own], 1u, ${releasing});
        atomicAdd(flags[own], 1u, RELAXED);
      look: uint raised = atomicOr(flags[partner], 0u, ${acquiring});
  memory:
    # The release makes the message available, and the acquire makes it visible.
    buffer: &buffer
      storage: gl_StorageSemanticsBuffer
      available: gl_SemanticsMakeAvailable
      visible: gl_SemanticsMakeVisible
      write_partner: messages[partner] = own + 1;
      write_own: messages[own] = own + 1;
      read_partner: messages[partner]
      read_own: messages[own]
    # Here each access does that by itself.
    coherent_buffer:
      <<: *buffer
      declarations: "layout(binding = 1) ${coherent[scope.label]} buffer Messages { uint messages[]; };"
      available: 0
      visible: 0
    image:
      <<: *buffer
      declarations: |
        layout(binding = 1, r32ui) uniform nonprivate uimage2D messages;
        #define AT(n) ivec2((n) % 128, (n) / 128)
      messages: texels
      storage: gl_StorageSemanticsBuffer | gl_StorageSemanticsImage
      write_partner: imageStore(messages, AT(partner), uvec4(own + 1));
      write_own: imageStore(messages, AT(own), uvec4(own + 1));
      read_partner: imageLoad(messages, AT(partner)).x
      read_own: imageLoad(messages, AT(own)).x
let:
  coherent: {workgroup: workgroupcoherent, queue_family: queuefamilycoherent, device: devicecoherent}
  releasing: SCOPE, ${storage}, gl_SemanticsRelease | ${available}
  acquiring: SCOPE, ${storage}, gl_SemanticsAcquire | ${visible}
