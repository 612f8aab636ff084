description: A function may index an array within a struct that it is given, whether constant or not.
shaders:
  main:
    glsl: |
      #version 450
      #extension GL_EXT_shader_explicit_arithmetic_types : require
      layout(binding = 0) buffer Data { uint words[]; };
      struct Item { uint64_t wide; uint parts[4]; };
      void add(Item item, uint at) { words[1] += item.parts[at]; }
      void main() {
        Item item = Item(1, uint[](1, 1, 1, 1));
        add(Item(1, uint[](0, 1, 1, 0)), 1);
        item.parts[words[0]] = 0;
        add(item, 0 >> words[0]);  // under test
      }
buffers:
  data: {type: u32, init: [0, 0]}
steps:
  - dispatch: {groups: 1, bind: {0: data}}
  - expect: {of: data, equals: [0, 1]}
