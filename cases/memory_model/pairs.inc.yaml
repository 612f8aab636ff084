# A litmus test of the Vulkan memory model, run by many pairs of invocations at once.
#
# Each invocation has a flag and a message, and is paired with its `partner`. Nobody waits, so the test holds
# however the driver schedules them. `code` sets `outcome` to EARLY if it ran too early to see the partner's
# flag, to ORDERED if it saw what the model demands, and to FORBIDDEN otherwise. The counts of the three are
# printed, since a run in which every invocation is EARLY has shown nothing.
params:
  scope:
    workgroup: {name: Workgroup, partner: own ^ 37}
    # Partners are in other workgroups, at every distance.
    queue_family: {name: QueueFamily, partner: &far own ^ 64 * (1 + own % 64 * 3)}
    device: {name: Device, partner: *far}
let:
  count: 16384
  declarations: "layout(binding = 1) nonprivate buffer Messages { uint messages[]; };"
  messages: messages
shaders:
  test:
    target_env: vulkan1.2
    glsl: |
      #version 450
      #pragma use_vulkan_memory_model
      #extension GL_KHR_memory_scope_semantics : require
      layout(local_size_x = 64) in;
      layout(binding = 0) buffer Flags { uint flags[]; };
      ${declarations}
      layout(binding = 2) writeonly buffer Outcomes { uint outcomes[]; };
      const uint EARLY = 0, ORDERED = 1, FORBIDDEN = 2;
      const int SCOPE = gl_Scope${name};
      #define RELAXED SCOPE, gl_StorageSemanticsNone, gl_SemanticsRelaxed
      void main() {
        uint own = gl_GlobalInvocationID.x, partner = ${partner}, outcome = EARLY;
        ${code}
        outcomes[own] = outcome;
      }
  tally:
    glsl: |
      #version 450
      layout(local_size_x = 64) in;
      layout(binding = 0) readonly buffer Outcomes { uint outcomes[]; };
      layout(binding = 1) buffer Counts { uint counts[3]; };
      void main() { atomicAdd(counts[min(outcomes[gl_GlobalInvocationID.x], 2)], 1); }
  show:
    glsl: |
      #version 450
      #extension GL_EXT_debug_printf : require
      layout(binding = 0) readonly buffer Counts { uint early, ordered, forbidden; };
      void main() { debugPrintfEXT("%u early, %u ordered, %u forbidden", early, ordered, forbidden); }
buffers:
  flags: {type: u32, count: "${count}", init: 0}
  messages: {type: u32, count: "${count}", init: 0}
  outcomes: {type: u32, count: "${count}"}
  counts: {type: u32, count: 3, init: 0}
images:
  texels: {format: R32_UINT, size: [128, "${count // 128}"], init: 0}
steps:
  - dispatch: {shader: test, groups: "${count // 64}", bind: {0: flags, 1: "${messages}", 2: outcomes}}
  - dispatch: {shader: tally, groups: "${count // 64}", bind: {0: outcomes, 1: counts}}
  - dispatch: {shader: show, groups: 1, bind: {0: counts}}
  - expect: {of: outcomes, any_of: [0, 1]}
