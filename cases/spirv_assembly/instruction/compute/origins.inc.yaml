# Every way to make a pointer, with every use of it.
#
# An `origin` gives `find`, the instructions that define %pointer, and `chosen`, the element of the row that it
# then points to. It may add `types`, `marks` (decorations) and a `callee`. A `use` gives `act`, the
# instructions that use %pointer, and the expected `x` and `final` of row.inc.yaml.
include: row.inc.yaml
params:
  origin:
    select:
      find: |
        %either = OpSelect %ptr_item %coin0 %e0 %e1 ; under test
        %pointer = OpSelect %ptr_item %coin1 %either %e2 ; under test
      chosen: ((0 if ${coin0} else 1) if ${coin1} else 2)
    phi:
      find: |
        OpSelectionMerge %join None
        OpSwitch %j %join 0 %zero 1 %one
        %zero = OpLabel
        OpBranch %join
        %one = OpLabel
        %at_k = OpAccessChain %ptr_item %row %k
        OpBranch %join
        %join = OpLabel
        %pointer = OpPhi %ptr_item %e2 %zero %at_k %one %e0 %entry ; under test
      chosen: (2, ${k}, 0)[${j}]
    walk:
      find: |
        OpBranch %loop
        %loop = OpLabel
        %pointer = OpPhi %ptr_item %e0 %entry %further %step ; under test
        %turn = OpPhi %u32 %u32_0 %entry %next %step
        %more = OpULessThan %bool %turn %j
        OpLoopMerge %done %step None
        OpBranchConditional %more %step %done
        %step = OpLabel
        %further = OpPtrAccessChain %ptr_item %pointer %u32_1 ; under test
        %next = OpIAdd %u32 %turn %u32_1
        OpBranch %loop
        %done = OpLabel
      chosen: ${j}
    swapped_in_loop:
      find: |
        OpBranch %loop
        %loop = OpLabel
        %pointer = OpPhi %ptr_item %e0 %entry %other %loop ; under test
        %other = OpPhi %ptr_item %e2 %entry %pointer %loop ; under test
        %turn = OpPhi %u32 %u32_0 %entry %next %loop
        %next = OpIAdd %u32 %turn %u32_1
        %more = OpULessThan %bool %turn %j
        OpLoopMerge %done %loop None
        OpBranchConditional %more %loop %done
        %done = OpLabel
      chosen: (0, 2, 0)[${j}]
    step_back:
      find: |
        %back = OpSNegate %i32 %j
        %pointer = OpPtrAccessChain %ptr_item %e2 %back ; under test
      chosen: (2 - ${j})
    step_over_rows:
      find: |
        %back = OpSNegate %i32 %local
        %head = OpPtrAccessChain %ptr_row %row %back
        %pointer = OpPtrAccessChain %ptr_item %head %local %j ; under test
      chosen: ${j}
    returned:
      types: "%chooser = OpTypeFunction %ptr_item %ptr_item %bool"
      marks: OpDecorate %given Aliased
      callee: |
        %choose = OpFunction %ptr_item None %chooser
        %given = OpFunctionParameter %ptr_item
        %stay = OpFunctionParameter %bool
        %choose_start = OpLabel
        OpSelectionMerge %move None
        OpBranchConditional %stay %keep %move
        %keep = OpLabel
        OpReturnValue %given
        %move = OpLabel
        %moved = OpPtrAccessChain %ptr_item %given %u32_1 ; under test
        OpReturnValue %moved
        OpFunctionEnd
      find: |
        %once = OpFunctionCall %ptr_item %choose %e0 %coin0 ; under test
        %pointer = OpFunctionCall %ptr_item %choose %once %coin1 ; under test
      chosen: (2, 1, 1, 0)[dice % 4]
    function_variable:
      types: "%ptr_pointer = OpTypePointer Function %ptr_item"
      marks: ${holder_mark}
      own_variables: "%held = OpVariable %ptr_pointer Function"
      find: ${through_variable}
      chosen: (2 if ${coin0} else 1)
    private_variable:
      types: "%ptr_pointer = OpTypePointer Private %ptr_item\n%held = OpVariable %ptr_pointer Private"
      marks: ${holder_mark}
      find: ${through_variable}
      chosen: (2 if ${coin0} else 1)
    null_not_taken:
      types: ${null_constant}
      find: |
        ${null_value}
        %maybe = OpSelect %ptr_item %coin0 %e1 %null ; under test
        OpSelectionMerge %join None
        OpBranchConditional %coin0 %join %replace
        %replace = OpLabel
        OpBranch %join
        %join = OpLabel
        %pointer = OpPhi %ptr_item %maybe %entry %e2 %replace ; under test
      chosen: (1 if ${coin0} else 2)
  use:
    load_and_store:
      act: |
        %x = OpLoad ${T} %pointer ${aligned}
        OpStore %pointer %c ${aligned}
      final: c if ${e} == ${chosen} else ${old}
    atomic:
      act: "%x = OpAtomicIAdd ${T} %pointer %workgroup %relaxed %c ; under test"
      final: ${old} + c if ${e} == ${chosen} else ${old}
    between_direct_accesses:
      act: |
        OpStore %e2 %c ${aligned}
        %x = OpLoad ${T} %pointer ${aligned}
        OpStore %pointer %b ${aligned}
        OpStore %e2 %a ${aligned}
      x: (a, b, c)[${chosen}]
      final: a if ${e} == 2 else b if ${e} == ${chosen} else ${old}
let:
  types: ""
  marks: ""
  callee: ""
  holder_mark: ""
  null_constant: "%null = OpConstantNull %ptr_item"
  null_value: ""
  through_variable: |
    OpStore %held %e1
    OpSelectionMerge %join None
    OpBranchConditional %coin0 %then %join
    %then = OpLabel
    OpStore %held %e2
    OpBranch %join
    %join = OpLabel
    %pointer = OpLoad %ptr_item %held ; under test
  own_definitions: ${types}
  own_decorations: ${marks}
  functions: ${callee}
  code: "${find}\n${act}"
  x: ${initial}[${chosen}]
