# Gives each invocation a row of three values, at first (a, b, 7), in the memory that `memory` names. `code`
# works on %row or on its elements %e0, %e1 and %e2, and leaves %x. The results are %x and the final row.
include: kernel.inc.yaml
let:
  results: 4
  home: ${memories[memory]}
  class: ${home.class}
  aligned: ${home.aligned}
  own_decorations: ""
  own_definitions: ""
  own_variables: ""
  strides: |
    OpDecorate %row_type ArrayStride ${type.bytes}
    OpDecorate %rows ArrayStride ${3 * type.bytes}
    OpDecorate %to_item ArrayStride ${type.bytes}
    OpDecorate %to_row ArrayStride ${3 * type.bytes}
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    ${data_binding}
  block: |
    %rows = OpTypeRuntimeArray %row_type
    %block = OpTypeStruct %rows
    %to_block = OpTypePointer ${class} %block
  memories:
    function: &unbound
      class: Function
      aligned: ""
      model: Logical GLSL450
      decorations: ""
      definitions: ""
      variables: "%row = OpVariable %to_row Function"
      find_row: ""
      bind: {0: a, 1: b, 2: c, 3: s, 4: out}
    private: {<<: *unbound, class: Private, definitions: "%row = OpVariable %to_row Private", variables: ""}
    workgroup:
      <<: *unbound
      class: Workgroup
      # The spare rows keep driver_bugs.workgroup_layout_nested_array from failing every case.
      definitions: |
        %room = OpConstant %u32 ${3 * size}
        %rows = OpTypeArray %row_type %room
        %to_rows = OpTypePointer Workgroup %rows
        %data = OpVariable %to_rows Workgroup
      variables: ""
      find_row: "%row = OpAccessChain %to_row %data %local"
    storage: &bound
      <<: *unbound
      class: StorageBuffer
      decorations: ${strides}
      definitions: "${block}\n%data = OpVariable %to_block StorageBuffer"
      variables: ""
      find_row: "%row = OpAccessChain %to_row %data %k0 %n"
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
        %holder = OpTypeStruct %to_block
        %to_holder = OpTypePointer Uniform %holder
        %to_address = OpTypePointer Uniform %to_block
        %data = OpVariable %to_holder Uniform
      find_row: |
        %address_at = OpAccessChain %to_address %data %k0
        %address = OpLoad %to_block %address_at
        %row = OpAccessChain %to_row %address %k0 %n
      bind: {0: a, 1: b, 2: c, 3: s, 4: out, 5: address}
  memory_model: ${home.model}
  bind: ${home.bind}
  decorations: "${home.decorations}\n${own_decorations}"
  variables: "${home.variables}\n${own_variables}"
  definitions: |
    %seven = OpConstant %${t} 7
    %row_type = OpTypeArray %${t} %k3
    %to_row = OpTypePointer ${class} %row_type
    %to_item = OpTypePointer ${class} %${t}
    ${home.definitions}
    ${own_definitions}
  # %j and %k are indices that may be equal.
  j: (s >> 8) % 3
  k: ${n} % 3
  body: |
    ${home.find_row}
    %e0 = OpAccessChain %to_item %row %k0
    %e1 = OpAccessChain %to_item %row %k1
    %e2 = OpAccessChain %to_item %row %k2
    %high_bits = OpShiftRightLogical %u32 %s %k8
    %j = OpUMod %u32 %high_bits %k3
    %k = OpUMod %u32 %n %k3
    OpStore %e0 %a ${aligned}
    OpStore %e1 %b ${aligned}
    OpStore %e2 %seven ${aligned}
    ${code}
    %final0 = OpLoad %${t} %e0 ${aligned}
    %final1 = OpLoad %${t} %e1 ${aligned}
    %final2 = OpLoad %${t} %e2 ${aligned}
    OpStore %out0 %x
    OpStore %out1 %final0
    OpStore %out2 %final1
    OpStore %out3 %final2
  # A case gives `x`, and `final`: what element `e` holds in the end, where it held `old`.
  initial: (a, b, 7)
  e: (i // ${count} - 1)
  old: ${initial}[${e}]
  check: {of: out, equals: "${t}((${x}) if i < ${count} else (${final}))"}
buffers:
  data: {type: "${t}", count: "${3 * count}"}
