description: Each task workgroup launches mesh workgroups of its own, and hands them its payload.
include: pixels.inc.yaml
params:
  launch:
    one_each: {tasks: 8, rows_each: 1, groups: "1, 1, 1"}
    along_x: {tasks: 2, rows_each: 4, groups: "4, 1, 1"}
    in_a_box: {tasks: 1, rows_each: 8, groups: "2, 2, 2"}
    # The first task launches nothing, the second one workgroup, and so on.
    varying: {tasks: 4, rows_each: 2, groups: "1, min(gl_WorkGroupID.x, 2), 1", drawn: y == 2 or y >= 4}
  task_size: [1, 32]
let:
  payload: |
    struct Payload { uint first_row; uint columns[32]; };
    taskPayloadSharedEXT Payload payload;
  declarations: ${payload}
  row: >-
    payload.first_row + gl_WorkGroupID.x
    + gl_NumWorkGroups.x * (gl_WorkGroupID.y + gl_NumWorkGroups.y * gl_WorkGroupID.z)
  write: values[column] = 100 * row + payload.columns[column];
  expected: 100 * y + x + 1000 * (y // ${rows_each})
  draw: {task: task, mesh: mesh, fragment: fragment, color: picture, groups: "${tasks}"}
shaders:
  task:
    glsl: |
      #version 460
      #extension GL_EXT_mesh_shader : require
      layout(local_size_x = ${task_size}) in;
      ${payload}
      void main() {
        if (gl_LocalInvocationIndex == 0) payload.first_row = ${rows_each} * gl_WorkGroupID.x;
        for (uint column = gl_LocalInvocationIndex; column < 32; column += ${task_size})
          payload.columns[column] = column + 1000 * gl_WorkGroupID.x;
        EmitMeshTasksEXT(${groups});
      }
