# Checks which invocations run together under maximal reconvergence. SPIR-V calls such a set a tangle.
#
# A workgroup has 32 invocations, so a set of them is a word with a bit for each. `PROBE(p)`, with `p` from 0
# to 3, records the tangle that reaches it. An invocation passes each probe at most once.
#
# A family must give:
#   code   GLSL that branches on `dice`, which differs between invocations
#   path   for probe `p` and an invocation's `d`, its dice: a number that is equal for the invocations that
#          must reach the probe together, and `never` for those that do not reach it
let:
  functions: ""
  p: (i % 4)
  d: dice[i // 4]
  never: -1
  # The entry of `paths` for the same probe, in invocation `j` of the same workgroup.
  peer: paths[i - i % 128 + 4 * j + ${p}]
shaders:
  main:
    glsl: |
      #version 450
      #extension GL_KHR_shader_subgroup_arithmetic : require
      #extension GL_EXT_maximal_reconvergence : require
      #extension GL_KHR_shader_subgroup_ballot : require
      layout(local_size_x = 32) in;
      layout(binding = 0) readonly buffer Dice { uint all_dice[]; };
      layout(binding = 1) readonly buffer Together { uint together[]; };
      layout(binding = 2) writeonly buffer Tangles { uint tangles[]; };

      uint dice, own_bit, own_subgroup;

      // The host does not know which invocations share a subgroup. So those of other subgroups, which cannot
      // be in the tangle, are filled in from the expected set.
      #define SLOT(p) (4 * gl_GlobalInvocationID.x + (p))
      #define PROBE(p) tangles[SLOT(p)] = subgroupOr(own_bit) | together[SLOT(p)] & ~own_subgroup

      ${functions}

      void main() [[maximally_reconverges]] {
        dice = all_dice[gl_GlobalInvocationID.x];
        own_bit = 1u << gl_LocalInvocationIndex;
        own_subgroup = subgroupOr(own_bit);
        ${code}
      }
buffers:
  dice: {type: u32, count: 256, init: u32(random_bits(1))}
  paths: {type: i32, count: 1024, init: "${path}"}
  together:
    type: u32
    count: 1024
    init: 0 if paths == ${never} else bit_or((${peer} == paths) << j for j in range(32))
  tangles: {type: u32, count: 1024, init: 0}
steps:
  - dispatch: {groups: 8, bind: {0: dice, 1: together, 2: tangles}}
  - expect: {of: tangles, equals: together}
