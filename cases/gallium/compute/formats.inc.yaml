# The formats of surface_ld and surface_st. Each is given the same four values, as floats or as integers.
#   stored: the texel that they make, as `width` numbers of type `word` in memory order
#   loaded: what a shader reads from that texel
#   alpha:  what it reads as alpha from a texel of zeros
let:
  given:
    f32: (1, -0.75, 0.5, -0.25)
    u32: (0xffffffff, 0xffff, 255, 15)
    i32: (-1, 0xffff, 255, 15)
params:
  format:
    B8G8R8A8_UNORM:
      {seen: f32, word: u8, width: 4, alpha: 0, stored: "128, 0, 255, 0", loaded: "1, 0, 128 / 255, 0"}
    B8G8R8X8_UNORM:
      {seen: f32, word: u8, width: 4, alpha: 1, stored: "128, 0, 255, 0", loaded: "1, 0, 128 / 255, 1"}
    A8R8G8B8_UNORM:
      {seen: f32, word: u8, width: 4, alpha: 0, stored: "0, 255, 0, 128", loaded: "1, 0, 128 / 255, 0"}
    X8R8G8B8_UNORM:
      {seen: f32, word: u8, width: 4, alpha: 1, stored: "0, 255, 0, 128", loaded: "1, 0, 128 / 255, 1"}
    L8_UNORM:
      {seen: f32, word: u8, width: 1, alpha: 1, stored: "255", loaded: "1, 1, 1, 1"}
    A8_UNORM:
      {seen: f32, word: u8, width: 1, alpha: 0, stored: "0", loaded: "0, 0, 0, 0"}
    I8_UNORM:
      {seen: f32, word: u8, width: 1, alpha: 0, stored: "255", loaded: "1, 1, 1, 1"}
    L8A8_UNORM:
      {seen: f32, word: u8, width: 2, alpha: 0, stored: "255, 0", loaded: "1, 1, 1, 0"}
    R32_FLOAT:
      {seen: f32, word: f32, width: 1, alpha: 1, stored: "1", loaded: "1, 0, 0, 1"}
    R32G32_FLOAT:
      {seen: f32, word: f32, width: 2, alpha: 1, stored: "1, -0.75", loaded: "1, -0.75, 0, 1"}
    R32G32B32A32_FLOAT:
      {seen: f32, word: f32, width: 4, alpha: 0, stored: "1, -0.75, 0.5, -0.25",
       loaded: "1, -0.75, 0.5, -0.25"}
    R32_UNORM:
      {seen: f32, word: u32, width: 1, alpha: 1, stored: "0xffffffff", loaded: "1, 0, 0, 1"}
    R32G32_UNORM:
      {seen: f32, word: u32, width: 2, alpha: 1, stored: "0xffffffff, 0", loaded: "1, 0, 0, 1"}
    R32G32B32A32_UNORM:
      {seen: f32, word: u32, width: 4, alpha: 0, stored: "0xffffffff, 0, 0x80000000, 0",
       loaded: "1, 0, 0.5, 0"}
    R32_SNORM:
      {seen: f32, word: i32, width: 1, alpha: 1, stored: "0x7fffffff", loaded: "1, 0, 0, 1"}
    R32G32_SNORM:
      {seen: f32, word: i32, width: 2, alpha: 1, stored: "0x7fffffff, -0x5fffffff", loaded: "1, -0.75, 0, 1"}
    R32G32B32A32_SNORM:
      {seen: f32, word: i32, width: 4, alpha: 0, stored: "0x7fffffff, -0x5fffffff, 0x40000000, -0x20000000",
       loaded: "1, -0.75, 0.5, -0.25"}
    R8_UINT:
      {seen: u32, word: u8, width: 1, alpha: 1, stored: "255", loaded: "255, 0, 0, 1"}
    R8G8_UINT:
      {seen: u32, word: u8, width: 2, alpha: 1, stored: "255, 255", loaded: "255, 255, 0, 1"}
    R8G8B8A8_UINT:
      {seen: u32, word: u8, width: 4, alpha: 0, stored: "255, 255, 255, 15", loaded: "255, 255, 255, 15"}
    R8_SINT:
      {seen: i32, word: i8, width: 1, alpha: 1, stored: "-1", loaded: "-1, 0, 0, 1"}
    R8G8_SINT:
      {seen: i32, word: i8, width: 2, alpha: 1, stored: "-1, 127", loaded: "-1, 127, 0, 1"}
    R8G8B8A8_SINT:
      {seen: i32, word: i8, width: 4, alpha: 0, stored: "-1, 127, 127, 15", loaded: "-1, 127, 127, 15"}
    R32_UINT:
      {seen: u32, word: u32, width: 1, alpha: 1, stored: "0xffffffff", loaded: "0xffffffff, 0, 0, 1"}
    R32G32_UINT:
      {seen: u32, word: u32, width: 2, alpha: 1, stored: "0xffffffff, 0xffff",
       loaded: "0xffffffff, 0xffff, 0, 1"}
    R32G32B32A32_UINT:
      {seen: u32, word: u32, width: 4, alpha: 0, stored: "0xffffffff, 0xffff, 255, 15",
       loaded: "0xffffffff, 0xffff, 255, 15"}
    R32_SINT:
      {seen: i32, word: i32, width: 1, alpha: 1, stored: "-1", loaded: "-1, 0, 0, 1"}
    R32G32_SINT:
      {seen: i32, word: i32, width: 2, alpha: 1, stored: "-1, 0xffff", loaded: "-1, 0xffff, 0, 1"}
    R32G32B32A32_SINT:
      {seen: i32, word: i32, width: 4, alpha: 0, stored: "-1, 0xffff, 255, 15", loaded: "-1, 0xffff, 255, 15"}
