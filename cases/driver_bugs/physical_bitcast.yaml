description: OpBitcast may turn a physical pointer into one of another type.
shaders:
  main:
    glsl: |
      #version 450
      #extension GL_EXT_buffer_reference : require
      layout(buffer_reference) buffer Unsigned { uint value; };
      layout(buffer_reference) buffer Signed { int value; };
      layout(binding = 0) readonly buffer Table { Unsigned word; };
      void main() { Signed(word).value = 7; }
buffers:
  word: {type: u32, init: [0]}
  table: {type: u64, init: [device_address(word)]}
steps:
  - dispatch: {groups: 1, bind: {0: table}}
  - expect: {of: word, equals: 7}
