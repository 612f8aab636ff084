"""Build SPIR-V modules from Python.

Ids are plain integers. Opcodes, enumerants and extended instructions go by their names in the grammar.

    module = Module()
    uint = module.uint()
    data = module.storage_buffer(uint, stride=4, binding=0)
    main = module.function()
    index = main.op("OpCompositeExtract", uint, main.builtin("GlobalInvocationId"), 0)
    with main.if_(main.op("OpULessThan", module.boolean(), index, module.constant(uint, 10))):
        main.store(main.element(data, uint, index), index)
    module.entry_point(main, local_size=(16, 1, 1))
    binary = module.binary()

Building is not validating: the builder keeps the layout, ids, capabilities and block structure right, and
takes operands as they come.
"""

from spvasm.emit.bugs import Bug
from spvasm.emit.float_controls import FloatControls, declare_float_controls
from spvasm.emit.flow import If, Loop, Switch
from spvasm.emit.function import Function
from spvasm.emit.module import Module

__all__ = ["Bug", "FloatControls", "Function", "If", "Loop", "Module", "Switch", "declare_float_controls"]
