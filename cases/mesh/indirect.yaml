description: The workgroups of a mesh draw come from a buffer, and DrawIndex counts the commands there.
include: pixels.inc.yaml
params:
  commands:
    one: {indirect: {buffer: commands, offset: 16, draws: 1}, drawn: y < 2}
    # Command `n` starts at row 2 * n. They launch 1, 2, 0 and 2 workgroups.
    several: {indirect: {buffer: commands, stride: 16}, drawn: "(1, 0, 1, 1, 0, 0, 1, 1)[y]"}
    counted: {indirect: {buffer: commands, stride: 16, count_buffer: count}, drawn: "(1, 0, 1, 1, 0, 0, 0, 0)[y]"}
let:
  row: 2 * gl_DrawID + gl_WorkGroupID.x
  draw: {mesh: mesh, fragment: fragment, color: picture, indirect: "${indirect}"}
buffers:
  commands: {type: uvec3, init: [[1, 1, 1], [2, 1, 1], [2, 0, 1], [2, 1, 1]]}
  count: {type: u32, init: [3]}
