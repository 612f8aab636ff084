description: >
  Functions store through pointers to two arrays inside one workgroup variable. After a barrier each
  invocation copies out its neighbour's rows.
include: compute.inc.yaml
requires: [variablePointers, VK_KHR_variable_pointers]
let:
  capabilities: |
    OpCapability VariablePointers
    ${variable_pointers}
  workgroup_size: 16
  groups: 1
  expected: (i // 4 + 1) % 16 + (5 if i < 64 else 0)
  program:
    decorations: ${arrays_decorations}
    # The variable is an array with room to spare, not a struct of two, to stay clear of
    # driver_bugs.workgroup_layout_*.
    definitions: |
      ${arrays_types}
      %u5 = OpConstant %u32 5
      %acquire_release_workgroup = OpConstant %u32 0x108
      %Rows = OpTypeArray %vec4 %rows
      %room = OpConstant %u32 ${2 * rows}
      %Shared = OpTypeArray %Rows %room
      %shared_pointer = OpTypePointer Workgroup %Shared
      %rows_pointer = OpTypePointer Workgroup %Rows
      %shared_row = OpTypePointer Workgroup %vec4
      %shared = OpVariable %shared_pointer Workgroup
      %local_u32 = OpTypePointer Function %u32
      %of_rows = OpTypeFunction %void %rows_pointer %local_u32

      %store_index = OpFunction %void None %of_rows
      %low_rows = OpFunctionParameter %rows_pointer
      %low_which = OpFunctionParameter %local_u32
      %low_start = OpLabel
      %low_index = OpLoad %u32 %low_which
      %low = OpConvertUToF %f32 %low_index
      %lows = OpCompositeConstruct %vec4 %low %low %low %low
      %low_row = OpAccessChain %shared_row %low_rows %low_index
      OpStore %low_row %lows
      OpReturn
      OpFunctionEnd

      %store_index_plus_five = OpFunction %void None %of_rows
      %high_rows = OpFunctionParameter %rows_pointer
      %high_which = OpFunctionParameter %local_u32
      %high_start = OpLabel
      %high_index = OpLoad %u32 %high_which
      %raised = OpIAdd %u32 %high_index %u5
      %high = OpConvertUToF %f32 %raised
      %highs = OpCompositeConstruct %vec4 %high %high %high %high
      %high_row = OpAccessChain %shared_row %high_rows %high_index
      OpStore %high_row %highs
      OpReturn
      OpFunctionEnd

      %test = OpFunction %void None %of_index
      %index = OpFunctionParameter %u32
      %test_start = OpLabel
      %which = OpVariable %local_u32 Function
      OpStore %which %index
      %front = OpAccessChain %rows_pointer %shared %u0
      %back = OpAccessChain %rows_pointer %shared %u1
      %front_done = OpFunctionCall %void %store_index %front %which
      %back_done = OpFunctionCall %void %store_index_plus_five %back %which
      OpControlBarrier %u2 %u2 %acquire_release_workgroup
      %next = OpIAdd %u32 %index %u1
      %neighbour = OpUMod %u32 %next %rows
      %from_back = OpAccessChain %shared_row %shared %u1 %neighbour
      %to_head = OpAccessChain %row_pointer %results %u0 %index
      %back_value = OpLoad %vec4 %from_back
      OpStore %to_head %back_value
      %from_front = OpAccessChain %shared_row %shared %u0 %neighbour
      %to_tail = OpAccessChain %row_pointer %results %u1 %index
      %front_value = OpLoad %vec4 %from_front
      OpStore %to_tail %front_value
      OpReturn
      OpFunctionEnd
