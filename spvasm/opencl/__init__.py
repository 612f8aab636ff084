"""OpenCL C to SPIR-V for Vulkan.

    compiled = compile("kernel void twice(global int* data) { data[get_global_id(0)] *= 2; }")
    compiled.binary, compiled.kernels["twice"].parameters

`parse/` turns preprocessed text into the typed tree of `tree.py`, by the rules in `operators.py`,
`conversions.py` and `builtins/`. `lower/` turns that tree into a module. Most built-in functions are written
in OpenCL C, in `library/`.
"""

from spvasm.opencl.interface import Kernel, Parameter
from spvasm.opencl.program import CompiledKernel, Program, compile

__all__ = ["CompiledKernel", "Kernel", "Parameter", "Program", "compile"]
