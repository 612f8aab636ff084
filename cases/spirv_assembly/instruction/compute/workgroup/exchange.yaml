description: Invocations pass values to one another through workgroup memory, with barriers in every kind of construct.
include: ../kernel.inc.yaml
params:
  pattern:
    reverse:
      code: "${barrier}\n%x = OpLoad %${t} %mirror"
      expected: c[${mirror}]
    separate_memory_barrier:
      code: |
        OpMemoryBarrier %workgroup %sync_shared
        OpControlBarrier %workgroup %workgroup %relaxed
        OpMemoryBarrier %workgroup %sync_shared
        %x = OpLoad %${t} %mirror
      expected: c[${mirror}]
    reload_after_barrier:
      code: |
        ${barrier}
        %before = OpLoad %${t} %mirror
        ${barrier}
        OpSelectionMerge %join None
        OpBranchConditional %p %then %join
        %then = OpLabel
        OpStore %own %a
        OpBranch %join
        %join = OpLabel
        ${barrier}
        %after = OpLoad %${t} %mirror
        %x = OpISub %${t} %after %before
      expected: a[${mirror}] - c[${mirror}] if s[${mirror}] & 1 else 0
    barrier_in_function:
      functions: |
        %wait = OpFunction %void DontInline %action
        %wait_start = OpLabel
        ${barrier}
        OpReturn
        OpFunctionEnd
      code: |
        %once = OpFunctionCall %void %wait
        %seen = OpLoad %${t} %mirror
        %twice = OpFunctionCall %void %wait
        %sum = OpIAdd %${t} %seen %a
        OpStore %own %sum
        %thrice = OpFunctionCall %void %wait
        %x = OpLoad %${t} %mirror
      expected: c + a[${mirror}]
    barrier_in_branch:
      code: |
        %odd = OpBitwiseAnd %u32 %group %k1
        OpSelectionMerge %join None
        OpSwitch %odd %join 1 %then
        %then = OpLabel
        ${barrier}
        %seen = OpLoad %${t} %mirror
        OpBranch %join
        %join = OpLabel
        %x = OpPhi %${t} %seen %then %a %entry
      expected: c[${mirror}] if i // ${size} % 2 else a
    prefix_sum:
      code: |
        OpBranch %header
        %header = OpLabel
        %distance = OpPhi %u32 %k1 %entry %doubled %continue
        %x = OpPhi %${t} %c %entry %sum %continue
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
        %partner_at = OpAccessChain %to_shared %shared %partner
        %seen = OpLoad %${t} %partner_at
        %larger = OpIAdd %${t} %x %seen
        OpBranch %added
        %added = OpLabel
        %sum = OpPhi %${t} %x %turn %larger %add
        OpBranch %continue
        %continue = OpLabel
        ${barrier}
        OpStore %own %sum
        %doubled = OpShiftLeftLogical %u32 %distance %k1
        OpBranch %header
        %merge = OpLabel
      expected: sum(c[k] for k in range(${first}, i + 1))
    through_buffer:
      decorations: OpDecorate %b_buffer Coherent
      code: |
        OpStore %b_at %c
        OpControlBarrier %workgroup %workgroup %sync_buffers
        %other = OpIAdd %u32 %first %opposite
        %other_at = OpAccessChain %to_value %b_buffer %k0 %other
        %x = OpLoad %${t} %other_at
      expected: c[${mirror}]
  shape:
    line: {size: 128}
    box: {size: 24, local_size: 4 3 2}
  t: [u32, u8, u64]
exclude:
  - {t: [u8, u64], shape: line}
  - {t: [u8, u64], pattern: [separate_memory_barrier, barrier_in_function, barrier_in_branch]}
let:
  barrier: OpControlBarrier %workgroup %workgroup %sync_shared
  mirror: ${first} + ${size - 1} - ${local}
  definitions: |
    %last = OpConstant %u32 ${size - 1}
    %sync_buffers = OpConstant %u32 0x48
    %list = OpTypeArray %${t} %size
    %to_list = OpTypePointer Workgroup %list
    %to_shared = OpTypePointer Workgroup %${t}
    %shared = OpVariable %to_list Workgroup
  body: |
    %opposite = OpISub %u32 %last %local
    %own = OpAccessChain %to_shared %shared %local
    %mirror = OpAccessChain %to_shared %shared %opposite
    OpStore %own %c ; under test
    ${code}
    OpStore %out0 %x
