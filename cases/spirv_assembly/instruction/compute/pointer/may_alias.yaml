description: Two pointers into one array are equal in some invocations, so no access may move past the other.
include: ../row.inc.yaml
params:
  order:
    store_store_load:
      accesses: |
        OpStore %at_j %c
        OpStore %at_k %global
        %x = OpLoad %u32 %at_j
      x: ${global} if ${j} == ${k} else c
      final: ${global} if ${e} == ${k} else c if ${e} == ${j} else ${old}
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
        OpStore %at_j %global
      x: c if ${j} == ${k} else ${initial}[${k}]
      final: ${global} if ${e} == ${j} else ${old}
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
        OpStore %at_k %global
        %x = OpLoad %u32 %e1
        OpStore %row %whole
      x: ${global} if ${k} == 1 else c if ${j} == 1 else b
      final: c if ${e} == ${j} else ${old}
    store_in_branch:
      accesses: |
        OpSelectionMerge %join None
        OpBranchConditional %coin0 %then %join
        %then = OpLabel
        OpStore %at_k %c
        OpBranch %join
        %join = OpLabel
        %x = OpLoad %u32 %e0
      x: c if ${coin0} and ${k} == 0 else a
      final: c if ${coin0} and ${e} == ${k} else ${old}
    load_that_looks_invariant:
      accesses: |
        %turns = OpBitwiseAnd %u32 %dice %u32_3
        OpBranch %loop
        %loop = OpLabel
        %turn = OpPhi %u32 %u32_0 %entry %next %loop
        %seen = OpLoad %u32 %at_j
        %sum = OpIAdd %u32 %seen %c
        OpStore %at_k %sum
        %next = OpIAdd %u32 %turn %u32_1
        %more = OpULessThan %bool %turn %turns
        OpLoopMerge %done %loop None
        OpBranchConditional %more %loop %done
        %done = OpLabel
        %x = OpLoad %u32 %at_j
      x: ${initial}[${j}] + (c * (dice % 4 + 1) if ${j} == ${k} else 0)
      final: ${initial}[${j}] + c * (dice % 4 + 1 if ${j} == ${k} else 1) if ${e} == ${k} else ${old}
  memory: [function, private, workgroup, storage]
let:
  code: |
    %at_j = OpAccessChain %ptr_item %row %j ; under test
    %at_k = OpInBoundsAccessChain %ptr_item %row %k ; under test
    ${accesses}
