shaders:
  main:
    target_env: vulkan1.2
    glsl: |
      #version 450
      #extension GL_EXT_buffer_reference : require
      layout(buffer_reference, buffer_reference_align = 4) buffer Word { uint value; };
      layout(push_constant) uniform Push { Word word; };
      void main() { word.value = 7; }
buffers:
  pointer: {type: u64, init: [device_address(out) + 4]}
  out: {type: u32, count: 2, init: 1}
steps:
  - dispatch: {groups: 1, push: pointer}
  - expect: {of: out, equals: [1, 7]}
