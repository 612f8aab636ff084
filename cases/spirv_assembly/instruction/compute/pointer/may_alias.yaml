description: Two pointers into one array are equal in some invocations, so no access may move past the other.
include: ../row.inc.yaml
params:
  order:
    store_store_load:
      accesses: |
        OpStore %at_j %c
        OpStore %at_k %n
        %x = OpLoad %u32 %at_j
      x: ${n} if ${j} == ${k} else c
      final: ${n} if ${e} == ${k} else c if ${e} == ${j} else ${old}
    load_store_load:
      accesses: |
        %before = OpLoad %u32 %at_j
        OpStore %at_k %c
        %after = OpLoad %u32 %at_j
        %x = OpISub %u32 %after %before
      x: c - ${initial}[${j}] if ${j} == ${k} else 0
      final: c if ${e} == ${k} else ${old}
    store_that_looks_dead:
      accesses: |
        OpStore %at_j %c
        %x = OpLoad %u32 %at_k
        OpStore %at_j %n
      x: c if ${j} == ${k} else ${initial}[${k}]
      final: ${n} if ${e} == ${j} else ${old}
    store_that_looks_redundant:
      accesses: |
        %x = OpLoad %u32 %at_j
        OpStore %at_k %c
        OpStore %at_j %x
      x: ${initial}[${j}]
      final: c if ${e} == ${k} != ${j} else ${old}
    copy_then_change_source:
      accesses: |
        OpCopyMemory %at_j %at_k ; under test
        OpStore %at_k %c
        %x = OpLoad %u32 %at_j
      x: c if ${j} == ${k} else ${initial}[${k}]
      final: c if ${e} == ${k} else ${initial}[${k}] if ${e} == ${j} else ${old}
    whole_and_part:
      accesses: |
        OpStore %at_j %c
        %whole = OpLoad %row_type %row
        OpStore %at_k %n
        %x = OpLoad %u32 %e1
        OpStore %row %whole
      x: ${n} if ${k} == 1 else c if ${j} == 1 else b
      final: c if ${e} == ${j} else ${old}
    store_in_branch:
      accesses: |
        OpSelectionMerge %join None
        OpBranchConditional %p %then %join
        %then = OpLabel
        OpStore %at_k %c
        OpBranch %join
        %join = OpLabel
        %x = OpLoad %u32 %e0
      x: c if ${p} and ${k} == 0 else a
      final: c if ${p} and ${e} == ${k} else ${old}
    load_that_looks_invariant:
      accesses: |
        %turns = OpBitwiseAnd %u32 %s %k3
        OpBranch %loop
        %loop = OpLabel
        %turn = OpPhi %u32 %k0 %entry %next %loop
        %seen = OpLoad %u32 %at_j
        %sum = OpIAdd %u32 %seen %c
        OpStore %at_k %sum
        %next = OpIAdd %u32 %turn %k1
        %more = OpULessThan %bool %turn %turns
        OpLoopMerge %done %loop None
        OpBranchConditional %more %loop %done
        %done = OpLabel
        %x = OpLoad %u32 %at_j
      x: ${initial}[${j}] + (c * (s % 4 + 1) if ${j} == ${k} else 0)
      final: ${initial}[${j}] + c * (s % 4 + 1 if ${j} == ${k} else 1) if ${e} == ${k} else ${old}
  memory: [function, private, workgroup, storage]
let:
  code: |
    %at_j = OpAccessChain %to_item %row %j ; under test
    %at_k = OpInBoundsAccessChain %to_item %row %k ; under test
    ${accesses}
