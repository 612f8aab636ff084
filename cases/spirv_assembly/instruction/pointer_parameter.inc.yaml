# What the compute and the graphics cases share: the start of a module, and the functions under test.
let:
  capabilities: ""
  variable_pointers: |
    OpExtension "SPV_KHR_storage_buffer_storage_class"
    OpExtension "SPV_KHR_variable_pointers"
  basics: |
    %void = OpTypeVoid
    %action = OpTypeFunction %void
    %u32 = OpTypeInt 32 0
    %f32 = OpTypeFloat 32
    %vec4 = OpTypeVector %f32 4
    %u0 = OpConstant %u32 0
    %u1 = OpConstant %u32 1
    %u2 = OpConstant %u32 2
    %zero = OpConstant %f32 0
    %two = OpConstant %f32 2
    %five = OpConstant %f32 5
    %local_f32 = OpTypePointer Function %f32
    %of_index = OpTypeFunction %void %u32

  floats_decorations: |
    OpDecorate %floats ArrayStride 4
    OpDecorate %Results BufferBlock
    OpMemberDecorate %Results 0 Offset 0
  floats_types: |
    %floats = OpTypeRuntimeArray %f32
    %Results = OpTypeStruct %floats
    %results_pointer = OpTypePointer Uniform %Results
    %result_pointer = OpTypePointer Uniform %f32
    %results = OpVariable %results_pointer Uniform
  store_total: |
    %total = OpFAdd %f32 %aliased %distinct
    %slot = OpAccessChain %result_pointer %results %u0 %index
    OpStore %slot %total

  # The block has an array of `rows` vectors, then a runtime array.
  arrays_decorations: |
    OpDecorate %Sized ArrayStride 16
    OpDecorate %Unsized ArrayStride 16
    OpDecorate %Results Block
    OpMemberDecorate %Results 0 Offset 0
    OpMemberDecorate %Results 1 Offset ${rows * 16}
  arrays_types: |
    %rows = OpConstant %u32 ${rows}
    %Sized = OpTypeArray %vec4 %rows
    %Unsized = OpTypeRuntimeArray %vec4
    %Results = OpTypeStruct %Sized %Unsized
    %results_pointer = OpTypePointer StorageBuffer %Results
    %row_pointer = OpTypePointer StorageBuffer %vec4
    %results = OpVariable %results_pointer StorageBuffer

  # Each defines `%test`, which takes the index of the result that it is to write.
  programs:
    two_parameters:
      decorations: |
        ${floats_decorations}
        OpDecorate %first Aliased
        OpDecorate %second Aliased
      definitions: |
        ${floats_types}
        %of_two_pointers = OpTypeFunction %f32 %local_f32 %local_f32

        %overwrite = OpFunction %f32 None %of_two_pointers
        %first = OpFunctionParameter %local_f32
        %second = OpFunctionParameter %local_f32
        %overwrite_start = OpLabel
        OpStore %second %five
        OpStore %first %two
        %left_in_second = OpLoad %f32 %second
        OpReturnValue %left_in_second
        OpFunctionEnd

        %test = OpFunction %void None %of_index
        %index = OpFunctionParameter %u32
        %test_start = OpLabel
        %one = OpVariable %local_f32 Function %zero
        %other = OpVariable %local_f32 Function %zero
        %aliased = OpFunctionCall %f32 %overwrite %one %one
        %distinct = OpFunctionCall %f32 %overwrite %one %other
        ${store_total}
        OpReturn
        OpFunctionEnd

    parameter_and_global:
      decorations: |
        ${floats_decorations}
        OpDecorate %global Aliased
        OpDecorate %private_target Aliased
        OpDecorate %local_target Aliased
      definitions: |
        ${floats_types}
        %private_f32 = OpTypePointer Private %f32
        %global = OpVariable %private_f32 Private %zero
        %of_private = OpTypeFunction %f32 %private_f32
        %of_local = OpTypeFunction %f32 %local_f32

        %through_private = OpFunction %f32 None %of_private
        %private_target = OpFunctionParameter %private_f32
        %private_start = OpLabel
        OpStore %global %five
        OpStore %private_target %two
        %after_private = OpLoad %f32 %global
        OpReturnValue %after_private
        OpFunctionEnd

        %through_local = OpFunction %f32 None %of_local
        %local_target = OpFunctionParameter %local_f32
        %local_start = OpLabel
        OpStore %global %five
        OpStore %local_target %two
        %after_local = OpLoad %f32 %global
        OpReturnValue %after_local
        OpFunctionEnd

        %test = OpFunction %void None %of_index
        %index = OpFunctionParameter %u32
        %test_start = OpLabel
        %other = OpVariable %local_f32 Function %zero
        %aliased = OpFunctionCall %f32 %through_private %global
        %distinct = OpFunctionCall %f32 %through_local %other
        ${store_total}
        OpReturn
        OpFunctionEnd

    buffer_arrays:
      decorations: ${arrays_decorations}
      definitions: |
        ${arrays_types}
        %fives = OpConstantComposite %vec4 %five %five %five %five
        %twos = OpConstantComposite %vec4 %two %two %two %two
        %sized_pointer = OpTypePointer StorageBuffer %Sized
        %unsized_pointer = OpTypePointer StorageBuffer %Unsized
        %local_u32 = OpTypePointer Function %u32
        %of_sized = OpTypeFunction %void %sized_pointer %local_u32
        %of_unsized = OpTypeFunction %void %unsized_pointer %local_u32

        %fill_sized = OpFunction %void None %of_sized
        %sized = OpFunctionParameter %sized_pointer
        %sized_which = OpFunctionParameter %local_u32
        %sized_start = OpLabel
        %sized_index = OpLoad %u32 %sized_which
        %sized_row = OpAccessChain %row_pointer %sized %sized_index
        OpStore %sized_row %fives
        OpReturn
        OpFunctionEnd

        %fill_unsized = OpFunction %void None %of_unsized
        %unsized = OpFunctionParameter %unsized_pointer
        %unsized_which = OpFunctionParameter %local_u32
        %unsized_start = OpLabel
        %unsized_index = OpLoad %u32 %unsized_which
        %unsized_row = OpAccessChain %row_pointer %unsized %unsized_index
        OpStore %unsized_row %twos
        OpReturn
        OpFunctionEnd

        %test = OpFunction %void None %of_index
        %index = OpFunctionParameter %u32
        %test_start = OpLabel
        %which = OpVariable %local_u32 Function
        OpStore %which %index
        %head = OpAccessChain %sized_pointer %results %u0
        %tail = OpAccessChain %unsized_pointer %results %u1
        %head_done = OpFunctionCall %void %fill_sized %head %which
        %tail_done = OpFunctionCall %void %fill_unsized %tail %which
        OpReturn
        OpFunctionEnd
