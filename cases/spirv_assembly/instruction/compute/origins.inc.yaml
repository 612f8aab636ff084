# Ways to come by %pointer, which points to element `chosen` of the row, and things to do with it.
include: row.inc.yaml
params:
  origin:
    select:
      find: |
        %either = OpSelect %to_item %p %e0 %e1 ; under test
        %pointer = OpSelect %to_item %q %either %e2 ; under test
      chosen: ((0 if ${p} else 1) if ${q} else 2)
    phi:
      find: |
        OpSelectionMerge %join None
        OpSwitch %j %join 0 %zero 1 %one
        %zero = OpLabel
        OpBranch %join
        %one = OpLabel
        %at_k = OpAccessChain %to_item %row %k
        OpBranch %join
        %join = OpLabel
        %pointer = OpPhi %to_item %e2 %zero %at_k %one %e0 %entry ; under test
      chosen: (2, ${k}, 0)[${j}]
    walk:
      find: |
        OpBranch %loop
        %loop = OpLabel
        %pointer = OpPhi %to_item %e0 %entry %further %step ; under test
        %turn = OpPhi %u32 %k0 %entry %next %step
        %more = OpULessThan %bool %turn %j
        OpLoopMerge %done %step None
        OpBranchConditional %more %step %done
        %step = OpLabel
        %further = OpPtrAccessChain %to_item %pointer %k1 ; under test
        %next = OpIAdd %u32 %turn %k1
        OpBranch %loop
        %done = OpLabel
      chosen: ${j}
    swapped_in_loop:
      find: |
        OpBranch %loop
        %loop = OpLabel
        %pointer = OpPhi %to_item %e0 %entry %other %loop ; under test
        %other = OpPhi %to_item %e2 %entry %pointer %loop ; under test
        %turn = OpPhi %u32 %k0 %entry %next %loop
        %next = OpIAdd %u32 %turn %k1
        %more = OpULessThan %bool %turn %j
        OpLoopMerge %done %loop None
        OpBranchConditional %more %loop %done
        %done = OpLabel
      chosen: (0, 2, 0)[${j}]
    step_back:
      find: |
        %back = OpSNegate %i32 %j
        %pointer = OpPtrAccessChain %to_item %e2 %back ; under test
      chosen: (2 - ${j})
    step_over_rows:
      find: |
        %back = OpSNegate %i32 %local
        %head = OpPtrAccessChain %to_row %row %back
        %pointer = OpPtrAccessChain %to_item %head %local %j ; under test
      chosen: ${j}
    returned:
      types: "%chooser = OpTypeFunction %to_item %to_item %bool"
      marks: OpDecorate %given Aliased
      callee: |
        %choose = OpFunction %to_item None %chooser
        %given = OpFunctionParameter %to_item
        %stay = OpFunctionParameter %bool
        %choose_start = OpLabel
        OpSelectionMerge %move None
        OpBranchConditional %stay %keep %move
        %keep = OpLabel
        OpReturnValue %given
        %move = OpLabel
        %moved = OpPtrAccessChain %to_item %given %k1 ; under test
        OpReturnValue %moved
        OpFunctionEnd
      find: |
        %once = OpFunctionCall %to_item %choose %e0 %p ; under test
        %pointer = OpFunctionCall %to_item %choose %once %q ; under test
      chosen: (2, 1, 1, 0)[s % 4]
    function_variable:
      types: "%to_pointer = OpTypePointer Function %to_item"
      marks: ${holder_mark}
      own_variables: "%held = OpVariable %to_pointer Function"
      find: ${through_variable}
      chosen: (2 if ${p} else 1)
    private_variable:
      types: "%to_pointer = OpTypePointer Private %to_item\n%held = OpVariable %to_pointer Private"
      marks: ${holder_mark}
      find: ${through_variable}
      chosen: (2 if ${p} else 1)
    null_not_taken:
      types: ${null_constant}
      find: |
        ${null_value}
        %maybe = OpSelect %to_item %p %e1 %null ; under test
        OpSelectionMerge %join None
        OpBranchConditional %p %join %replace
        %replace = OpLabel
        OpBranch %join
        %join = OpLabel
        %pointer = OpPhi %to_item %maybe %entry %e2 %replace ; under test
      chosen: (1 if ${p} else 2)
  use:
    load_and_store:
      act: |
        %x = OpLoad %${t} %pointer ${aligned}
        OpStore %pointer %c ${aligned}
      final: c if ${e} == ${chosen} else ${old}
    atomic:
      act: "%x = OpAtomicIAdd %${t} %pointer %workgroup %relaxed %c ; under test"
      final: ${old} + c if ${e} == ${chosen} else ${old}
    between_direct_accesses:
      act: |
        OpStore %e2 %c ${aligned}
        %x = OpLoad %${t} %pointer ${aligned}
        OpStore %pointer %b ${aligned}
        OpStore %e2 %a ${aligned}
      x: (a, b, c)[${chosen}]
      final: a if ${e} == 2 else b if ${e} == ${chosen} else ${old}
let:
  types: ""
  marks: ""
  callee: ""
  holder_mark: ""
  null_constant: "%null = OpConstantNull %to_item"
  null_value: ""
  through_variable: |
    OpStore %held %e1
    OpSelectionMerge %join None
    OpBranchConditional %p %then %join
    %then = OpLabel
    OpStore %held %e2
    OpBranch %join
    %join = OpLabel
    %pointer = OpLoad %to_item %held ; under test
  own_definitions: ${types}
  own_decorations: ${marks}
  functions: ${callee}
  code: "${find}\n${act}"
  x: ${initial}[${chosen}]
