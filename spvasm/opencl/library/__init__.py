"""The built-in functions that are written in OpenCL C, in the `.cl` files of this folder.

Each function is generic, and is compiled once for each type that it is called with. In its text:

- `T` is that scalar type, and `T2` to `T4` are its vectors. A literal such as 0.5 has type `T`.
- `U` and `S` are the unsigned and the signed integer of the same width.
- `R` is the result of a conversion, and `UR` the unsigned integer of that width.
- A name that starts with an underscore is hidden from programs. If no file defines it, it is one of the
  helpers in `builtins/hidden.py`, or else an instruction, such as `_Sqrt` or `_OpBitCount`.

A function of `integer.cl` serves integers, and a function of any other file serves floats.
"""

from spvasm.opencl.library.index import each_lane, entries, function, macros

__all__ = ["each_lane", "entries", "function", "macros"]
