"""The parts of GLSL's names for types, which YAML cases and VkScript both use."""

from vkrunner.data.scalars import SCALARS

SCALAR_NAMES = {"float": "f32", "double": "f64", "int": "i32", "uint": "u32"}

# A vector's or matrix's name is a prefix, which gives its scalar, and a shape: its rows and columns.
PREFIXES = {"": "f32", "d": "f64", "i": "i32", "u": "u32", **{name: name for name in SCALARS}}
SHAPES = {
    **{f"vec{rows}": (rows, 1) for rows in (2, 3, 4)},
    **{f"mat{size}": (size, size) for size in (2, 3, 4)},
    **{f"mat{columns}x{rows}": (rows, columns) for columns in (2, 3, 4) for rows in (2, 3, 4)},
}
