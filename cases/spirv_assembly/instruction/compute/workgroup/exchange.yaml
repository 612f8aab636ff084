description: Invocations pass values to one another through workgroup memory, with barriers in every kind of construct.
include: ../kernel.inc.yaml
params:
  pattern:
    reverse:
      code: "${barrier}\n%x = OpLoad ${T} %mirror"
      expected: c[${mirror}]
    separate_memory_barrier:
      code: |
        OpMemoryBarrier %workgroup %sync_shared
        OpControlBarrier %workgroup %workgroup %relaxed
        OpMemoryBarrier %workgroup %sync_shared
        %x = OpLoad ${T} %mirror
      expected: c[${mirror}]
    reload_after_barrier:
      code: |
        ${barrier}
        %before = OpLoad ${T} %mirror
        ${barrier}
        OpSelectionMerge %join None
        OpBranchConditional %coin0 %then %join
        %then = OpLabel
        OpStore %own %a
        OpBranch %join
        %join = OpLabel
        ${barrier}
        %after = OpLoad ${T} %mirror
        %x = OpISub ${T} %after %before
      expected: a[${mirror}] - c[${mirror}] if dice[${mirror}] & 1 else 0
    barrier_in_function:
      functions: |
        %wait = OpFunction %void DontInline %action
        %wait_start = OpLabel
        ${barrier}
        OpReturn
        OpFunctionEnd
      code: |
        %once = OpFunctionCall %void %wait
        %seen = OpLoad ${T} %mirror
        %twice = OpFunctionCall %void %wait
        %sum = OpIAdd ${T} %seen %a
        OpStore %own %sum
        %thrice = OpFunctionCall %void %wait
        %x = OpLoad ${T} %mirror
      expected: c + a[${mirror}]
    barrier_in_branch:
      code: |
        %odd = OpBitwiseAnd %u32 %group %u32_1
        OpSelectionMerge %join None
        OpSwitch %odd %join 1 %then
        %then = OpLabel
        ${barrier}
        %seen = OpLoad ${T} %mirror
        OpBranch %join
        %join = OpLabel
        %x = OpPhi ${T} %seen %then %a %entry
      expected: c[${mirror}] if i // ${size} % 2 else a
    prefix_sum:
      code: |
        OpBranch %header
        %header = OpLabel
        %distance = OpPhi %u32 %u32_1 %entry %doubled %continue
        %x = OpPhi ${T} %c %entry %sum %continue
        %more = OpULessThan %bool %distance %size
        OpLoopMerge %merge %continue None
        OpBranchConditional %more %turn %merge
        %turn = OpLabel
        ${barrier}
        %has_partner = OpUGreaterThanEqual %bool %local %distance
        OpSelectionMerge %added None
        OpBranchConditional %has_partner %add %added
        %add = OpLabel
        %partner = OpISub %u32 %local %distance
        %partner_at = OpAccessChain %ptr_shared %shared %partner
        %seen = OpLoad ${T} %partner_at
        %larger = OpIAdd ${T} %x %seen
        OpBranch %added
        %added = OpLabel
        %sum = OpPhi ${T} %x %turn %larger %add
        OpBranch %continue
        %continue = OpLabel
        ${barrier}
        OpStore %own %sum
        %doubled = OpShiftLeftLogical %u32 %distance %u32_1
        OpBranch %header
        %merge = OpLabel
      expected: sum(c[k] for k in range(${group_start}, i + 1))
    through_buffer:
      decorations: OpDecorate %b_buffer Coherent
      code: |
        OpStore %b_at %c
        OpControlBarrier %workgroup %workgroup %sync_buffers
        %other = OpIAdd %u32 %group_start %opposite
        %other_at = OpAccessChain %ptr_value %b_buffer %u32_0 %other
        %x = OpLoad ${T} %other_at
      expected: c[${mirror}]
  shape:
    line: {size: 128}
    box: {size: 24, local_size: 4 3 2}
  scalar: [u32, u8, u64]
exclude:
  - {scalar: [u8, u64], shape: line}
  - {scalar: [u8, u64], pattern: [separate_memory_barrier, barrier_in_function, barrier_in_branch]}
let:
  barrier: OpControlBarrier %workgroup %workgroup %sync_shared
  mirror: ${group_start} + ${size - 1} - ${local}
  definitions: |
    %last = OpConstant %u32 ${size - 1}
    %sync_buffers = OpConstant %u32 0x48
    %list = OpTypeArray ${T} %size
    %ptr_list = OpTypePointer Workgroup %list
    %ptr_shared = OpTypePointer Workgroup ${T}
    %shared = OpVariable %ptr_list Workgroup
  body: |
    %opposite = OpISub %u32 %last %local
    %own = OpAccessChain %ptr_shared %shared %local
    %mirror = OpAccessChain %ptr_shared %shared %opposite
    OpStore %own %c ; under test
    ${code}
    OpStore %out0 %x
