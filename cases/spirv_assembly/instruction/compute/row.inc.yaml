# Gives each invocation a row of three values, which start as (a, b, 7).
#
# A family must give:
#   memory   where the row is: one of `memories`
#   code     instructions that work on %row, or on the pointers to its elements %e0, %e1 and %e2, and define %x.
#            They can use %j and %k, two indices below 3 that are equal in some invocations
#   x        the expected value of %x
#   final    the expected value of element `e` at the end; `old` is what it started as
include: kernel.inc.yaml
let:
  results: 4
  home: ${memories[memory]}
  class: ${home.class}
  aligned: ${home.aligned}
  # This file fills the kernel's `decorations`, `definitions` and `variables`, so a family adds its own here.
  own_decorations: ""
  own_definitions: ""
  own_variables: ""
  strides: |
    OpDecorate %row_type ArrayStride ${type.bytes}
    OpDecorate %rows ArrayStride ${3 * type.bytes}
    OpDecorate %ptr_item ArrayStride ${type.bytes}
    OpDecorate %ptr_row ArrayStride ${3 * type.bytes}
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    ${data_binding}
  block: |
    %rows = OpTypeRuntimeArray %row_type
    %block = OpTypeStruct %rows
    %ptr_block = OpTypePointer ${class} %block
  # For each kind of memory: how the rows are declared, and how an invocation finds its own.
  memories:
    function: &unbound
      class: Function
      aligned: ""
      model: Logical GLSL450
      decorations: ""
      definitions: ""
      variables: "%row = OpVariable %ptr_row Function"
      find_row: ""
      bind: {0: a, 1: b, 2: c, 3: dice, 4: out}
    private: {<<: *unbound, class: Private, definitions: "%row = OpVariable %ptr_row Private", variables: ""}
    workgroup:
      <<: *unbound
      class: Workgroup
      # There are three times the rows needed. Otherwise a driver that allots too little memory, as in
      # driver_bugs.workgroup_layout_nested_array, would fail every case here.
      definitions: |
        %room = OpConstant %u32 ${3 * size}
        %rows = OpTypeArray %row_type %room
        %ptr_rows = OpTypePointer Workgroup %rows
        %data = OpVariable %ptr_rows Workgroup
      variables: ""
      find_row: "%row = OpAccessChain %ptr_row %data %local"
    storage: &bound
      <<: *unbound
      class: StorageBuffer
      decorations: ${strides}
      definitions: "${block}\n%data = OpVariable %ptr_block StorageBuffer"
      variables: ""
      find_row: "%row = OpAccessChain %ptr_row %data %u32_0 %global"
      bind: ${bind_data}
    physical:
      <<: *bound
      class: PhysicalStorageBuffer
      aligned: Aligned ${type.bytes}
      model: PhysicalStorageBuffer64 GLSL450
      decorations: |
        ${strides}
        OpDecorate %holder Block
        OpMemberDecorate %holder 0 Offset 0
      definitions: |
        ${block}
        %holder = OpTypeStruct %ptr_block
        %ptr_holder = OpTypePointer Uniform %holder
        %ptr_address = OpTypePointer Uniform %ptr_block
        %data = OpVariable %ptr_holder Uniform
      find_row: |
        %address_at = OpAccessChain %ptr_address %data %u32_0
        %address = OpLoad %ptr_block %address_at
        %row = OpAccessChain %ptr_row %address %u32_0 %global
      bind: {0: a, 1: b, 2: c, 3: dice, 4: out, 5: address}
  memory_model: ${home.model}
  bind: ${home.bind}
  decorations: "${home.decorations}\n${own_decorations}"
  variables: "${home.variables}\n${own_variables}"
  definitions: |
    %seven = OpConstant ${T} 7
    %row_type = OpTypeArray ${T} %u32_3
    %ptr_row = OpTypePointer ${class} %row_type
    %ptr_item = OpTypePointer ${class} ${T}
    ${home.definitions}
    ${own_definitions}
  # For expressions: %j and %k.
  j: (dice >> 8) % 3
  k: ${global} % 3
  body: |
    ${home.find_row}
    %e0 = OpAccessChain %ptr_item %row %u32_0
    %e1 = OpAccessChain %ptr_item %row %u32_1
    %e2 = OpAccessChain %ptr_item %row %u32_2
    %high_bits = OpShiftRightLogical %u32 %dice %u32_8
    %j = OpUMod %u32 %high_bits %u32_3
    %k = OpUMod %u32 %global %u32_3
    OpStore %e0 %a ${aligned}
    OpStore %e1 %b ${aligned}
    OpStore %e2 %seven ${aligned}
    ${code}
    %final0 = OpLoad ${T} %e0 ${aligned}
    %final1 = OpLoad ${T} %e1 ${aligned}
    %final2 = OpLoad ${T} %e2 ${aligned}
    OpStore %out0 %x
    OpStore %out1 %final0
    OpStore %out2 %final1
    OpStore %out3 %final2
  # The first of the four results is %x, and the others are the row's elements.
  initial: (a, b, 7)
  e: (i // ${count} - 1)
  old: ${initial}[${e}]
  check: {of: out, equals: "${scalar}((${x}) if i < ${count} else (${final}))"}
buffers:
  data: {type: "${scalar}", count: "${3 * count}"}
