# Four coloured squares go through every stage of a pipeline, and one of the stages holds the program and
# calls its `%test`. Positions and colours pass between stages at locations 0 and 1.
include: ../../pointer_parameter.inc.yaml
requires: [vertexPipelineStoresAndAtomics, fragmentStoresAndAtomics]
params:
  stage:
    vert: {pipeline: plain, vert: "${tested}"}
    tessc: {pipeline: tessellated, tessc: "${tested}"}
    tesse: {pipeline: tessellated, tesse: "${tested}"}
    geom: {pipeline: with_geometry, geom: "${tested}"}
    frag: {pipeline: plain, frag: "${tested}"}

let:
  rows: 2
  count: 1
  calls: "%tested = OpFunctionCall %void %test %u0"
  tested:
    decorations: |
      OpDecorate %results DescriptorSet 0
      OpDecorate %results Binding 0
      ${program.decorations}
    definitions: ${program.definitions}
    calls: ${calls}
  vert: &untested {decorations: "", definitions: "", calls: ""}
  tessc: *untested
  tesse: *untested
  geom: *untested
  frag: *untested
  # Red, green, blue and yellow.
  colors: (1, 0, 0, 1,  0, 1, 0, 1,  0, 0, 1, 1,  1, 1, 0, 1)

  declarations: |
    OpDecorate %place_in Location 0
    OpDecorate %color_in Location 1
    ${basics}
    %input = OpTypePointer Input %vec4
    %output = OpTypePointer Output %vec4
  single_inputs: |
    %place_in = OpVariable %input Input
    %color_in = OpVariable %input Input
  arrayed_inputs: |
    %u3 = OpConstant %u32 3
    %Triangle = OpTypeArray %vec4 %u3
    %inputs = OpTypePointer Input %Triangle
    %place_in = OpVariable %inputs Input
    %color_in = OpVariable %inputs Input
  output_decorations: |
    OpDecorate %place_out Location 0
    OpDecorate %color_out Location 1
    OpDecorate %position BuiltIn Position
  single_outputs: |
    %place_out = OpVariable %output Output
    %color_out = OpVariable %output Output
    %position = OpVariable %output Output
  begin: |
    %main = OpFunction %void None %action
    %main_start = OpLabel
  pass_on: |
    OpStore %position %place
    OpStore %place_out %place
    OpStore %color_out %color
  end: |
    OpReturn
    OpFunctionEnd

  vertex:
    spirv: |
      OpCapability Shader
      ${capabilities}
      OpMemoryModel Logical GLSL450
      OpEntryPoint Vertex %main "main" %place_in %color_in %place_out %color_out %position
      ${output_decorations}
      ${vert.decorations}
      ${declarations}
      ${single_inputs}
      ${single_outputs}
      ${vert.definitions}
      ${begin}
      ${vert.calls}
      %place = OpLoad %vec4 %place_in
      %color = OpLoad %vec4 %color_in
      ${pass_on}
      ${end}

  control:
    spirv: |
      OpCapability Tessellation
      ${capabilities}
      OpMemoryModel Logical GLSL450
      OpEntryPoint TessellationControl %main "main" %place_in %color_in %place_out %color_out %id %outer %inner
      OpExecutionMode %main OutputVertices 3
      OpDecorate %place_out Location 0
      OpDecorate %color_out Location 1
      OpDecorate %id BuiltIn InvocationId
      OpDecorate %outer BuiltIn TessLevelOuter
      OpDecorate %outer Patch
      OpDecorate %inner BuiltIn TessLevelInner
      OpDecorate %inner Patch
      ${tessc.decorations}
      ${declarations}
      ${arrayed_inputs}
      %outputs = OpTypePointer Output %Triangle
      %place_out = OpVariable %outputs Output
      %color_out = OpVariable %outputs Output
      %input_u32 = OpTypePointer Input %u32
      %id = OpVariable %input_u32 Input
      %u4 = OpConstant %u32 4
      %Outer = OpTypeArray %f32 %u4
      %Inner = OpTypeArray %f32 %u2
      %outer_pointer = OpTypePointer Output %Outer
      %inner_pointer = OpTypePointer Output %Inner
      %outer = OpVariable %outer_pointer Output
      %inner = OpVariable %inner_pointer Output
      %undivided = OpConstant %f32 1
      %outer_levels = OpConstantComposite %Outer %undivided %undivided %undivided %undivided
      %inner_levels = OpConstantComposite %Inner %undivided %undivided
      ${tessc.definitions}
      ${begin}
      ${tessc.calls}
      %corner = OpLoad %u32 %id
      %place_from = OpAccessChain %input %place_in %corner
      %place_to = OpAccessChain %output %place_out %corner
      OpCopyMemory %place_to %place_from
      %color_from = OpAccessChain %input %color_in %corner
      %color_to = OpAccessChain %output %color_out %corner
      OpCopyMemory %color_to %color_from
      OpStore %outer %outer_levels
      OpStore %inner %inner_levels
      ${end}

  evaluation:
    spirv: |
      OpCapability Tessellation
      ${capabilities}
      OpMemoryModel Logical GLSL450
      OpEntryPoint TessellationEvaluation %main "main" %place_in %color_in %place_out %color_out %position %weights
      OpExecutionMode %main Triangles
      OpExecutionMode %main SpacingEqual
      OpExecutionMode %main VertexOrderCcw
      OpDecorate %weights BuiltIn TessCoord
      ${output_decorations}
      ${tesse.decorations}
      ${declarations}
      ${arrayed_inputs}
      ${single_outputs}
      %vec3 = OpTypeVector %f32 3
      %Columns = OpTypeMatrix %vec4 3
      %input_vec3 = OpTypePointer Input %vec3
      %weights = OpVariable %input_vec3 Input
      ${tesse.definitions}
      ${begin}
      ${tesse.calls}
      ${corners}
      %barycentric = OpLoad %vec3 %weights
      %columns = OpCompositeConstruct %Columns %place0 %place1 %place2
      %place = OpMatrixTimesVector %vec4 %columns %barycentric
      ${pass_on}
      ${end}

  geometry:
    spirv: |
      OpCapability Geometry
      ${capabilities}
      OpMemoryModel Logical GLSL450
      OpEntryPoint Geometry %main "main" %place_in %color_in %place_out %color_out %position
      OpExecutionMode %main Triangles
      OpExecutionMode %main Invocations 1
      OpExecutionMode %main OutputTriangleStrip
      OpExecutionMode %main OutputVertices 3
      ${output_decorations}
      ${geom.decorations}
      ${declarations}
      ${arrayed_inputs}
      ${single_outputs}
      %of_vertex = OpTypeFunction %void %vec4 %vec4
      ${geom.definitions}
      ${begin}
      ${geom.calls}
      ${corners}
      %emitted0 = OpFunctionCall %void %emit %place0 %color
      %emitted1 = OpFunctionCall %void %emit %place1 %color
      %emitted2 = OpFunctionCall %void %emit %place2 %color
      OpEndPrimitive
      ${end}
      %emit = OpFunction %void None %of_vertex
      %vertex_place = OpFunctionParameter %vec4
      %vertex_color = OpFunctionParameter %vec4
      %emit_start = OpLabel
      OpStore %position %vertex_place
      OpStore %place_out %vertex_place
      OpStore %color_out %vertex_color
      OpEmitVertex
      ${end}

  # A triangle has one colour.
  corners: |
    %places = OpLoad %Triangle %place_in
    %place0 = OpCompositeExtract %vec4 %places 0
    %place1 = OpCompositeExtract %vec4 %places 1
    %place2 = OpCompositeExtract %vec4 %places 2
    %first_color = OpAccessChain %input %color_in %u0
    %color = OpLoad %vec4 %first_color

  fragment:
    spirv: |
      OpCapability Shader
      ${capabilities}
      OpMemoryModel Logical GLSL450
      OpEntryPoint Fragment %main "main" %place_in %color_in %color_out
      OpExecutionMode %main OriginUpperLeft
      OpDecorate %color_out Location 0
      ${frag.decorations}
      ${declarations}
      ${single_inputs}
      %color_out = OpVariable %output Output
      ${frag.definitions}
      ${begin}
      ${frag.calls}
      OpCopyMemory %color_out %color_in
      ${end}

  pipelines:
    plain:
      shaders: &plain {vertex: "${vertex}", fragment: "${fragment}"}
      draw: &draw
        vertex: vertex
        fragment: fragment
        color: picture
        attributes: [vertices.place, vertices.color]
        bind: {0: results}
    tessellated:
      shaders: {<<: *plain, control: "${control}", evaluation: "${evaluation}"}
      draw: {<<: *draw, tessellation_control: control, tessellation_evaluation: evaluation}
    with_geometry:
      shaders: {<<: *plain, geometry: "${geometry}"}
      draw: {<<: *draw, geometry: geometry}

shaders: ${pipelines[pipeline].shaders}
structs:
  Vertex: {place: vec4, color: vec4}
buffers:
  results: {type: f32, count: "${count}"}
  vertices:
    type: Vertex
    count: 4 * 6
    init:
      place: >
        (i // 24 % 2 - (1, 1, 0, 0, 1, 0)[i // 4 % 6], i // 48 - (1, 0, 1, 1, 0, 0)[i // 4 % 6], 0, 1)[i % 4]
      color: ${colors}[i // 24 * 4 + i % 4]
images:
  picture: {format: R8G8B8A8_UNORM, size: [32, 32]}
steps:
  - draw: ${pipelines[pipeline].draw}
  - expect: {of: results, equals: "${expected}"}
  - expect: {of: picture, equals: "${colors}[(y // 16 * 2 + x // 16) * 4 + c]"}
