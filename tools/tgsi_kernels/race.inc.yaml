# One kernel in both languages, taking turns. Both must give the same result.
buffers:
  from_tgsi: {type: "${type}", count: "${count}"}
  from_glsl: {type: "${type}", count: "${count}"}
steps:
  - repeat:
      count: 15
      steps:
        - dispatch: {shader: tgsi, groups: "${groups}", bind: {'BUFFER[0]': source, 'BUFFER[1]': from_tgsi}}
        - dispatch: {shader: glsl, groups: "${groups}", bind: {0: source, 1: from_glsl}}
  - expect: {of: from_tgsi, same_as: from_glsl}
