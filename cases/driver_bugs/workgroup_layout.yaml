description: Workgroup memory needs no layout decorations, also in a module that declares VariablePointers.
include: one_word.inc.yaml
params:
  shape:
    struct: {type: "OpTypeStruct %u32 %u32", first: "%zero", last: "%one"}
    nested_array: {type: "OpTypeArray %row %length", first: "%zero %before", last: "%before %before"}
let:
  header: OpCapability VariablePointers
  definitions: |
    %one = OpConstant %u32 1
    %workgroup = OpConstant %u32 2
    %acquire_release = OpConstant %u32 0x108
    %length = OpConstant %u32 32
    %row = OpTypeArray %u32 %length
    %whole = ${type}
    %whole_pointer = OpTypePointer Workgroup %whole
    %part_pointer = OpTypePointer Workgroup %u32
    %shared = OpVariable %whole_pointer Workgroup
  code: |
    %first = OpAccessChain %part_pointer %shared ${first}
    %last = OpAccessChain %part_pointer %shared ${last}
    OpStore %last %before
    OpStore %first %one
    OpControlBarrier %workgroup %workgroup %acquire_release
    %kept = OpLoad %u32 %last
    %after = OpIAdd %u32 %kept %one
  before: 31
  after: 32
