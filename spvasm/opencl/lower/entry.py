"""A kernel's entry point: what must happen before and after its body."""

from spvasm.emit import Bug, Function, workarounds
from spvasm.opencl import limits, tree
from spvasm.opencl.lower.code import Code, Value, word
from spvasm.opencl.lower.regions import Region
from spvasm.opencl.lower.resources import Resources
from spvasm.opencl.lower.work_items import count_sub_group, local_linear_id, work_group_size
from spvasm.opencl.types import BOOL, INTEGERS, UINT, Array, Pointer, padding_mask


def entry_point(resources: Resources, body: Function, has_loops: bool) -> Function:
    """A function around `body`, or `body` itself if it needs nothing more."""
    module, strays = resources.module, resources.strays
    body = _with_copies_checked(resources, _with_preparation(resources, body))
    watches_loops = has_loops and resources.shared.request.alarms and module.avoids(Bug.LONG_LOOP)
    skips_padding = (watches_loops or resources.has_sub_groups) and module.avoids(Bug.PADDING_LANES)
    messages = list(strays.messages) if strays else []
    if watches_loops:  # a loop that was cut short may cause a stray store, so it gets the highest number
        messages.append(workarounds.LOOP_WAS_CUT)
    if not messages and not skips_padding:
        return body
    code = Code(module.function(), resources.shared.types)
    alarm = resources.alarm(messages) if messages else None
    if skips_padding:
        workarounds.call_unless_padding(code.function, body, _witness(code, alarm) if alarm else None)
    else:
        code.function.call(body)
    if alarm:
        number = word(0)
        if strays and strays.variable:
            number = Value(UINT, code.function.load(code.types[UINT], strays.variable))
        if watches_loops:
            was_cut = workarounds.loops_were_cut(code.function, workarounds.opaque_word(code.function))
            number = code.select(Value(BOOL, was_cut), word(len(messages)), number)
        with code.function.if_(code.convert(number, BOOL).id):
            alarm.relaxed(code, "OpAtomicUMax", alarm.pointer(code, word(0), 4), UINT, number)
    return code.function


def _with_copies_checked(resources: Resources, body: Function) -> Function:
    if not resources.last_copy_at:
        return body
    code = Code(resources.module.function(), resources.shared.types)
    code.function.call(body)
    code.function.line(*resources.shared.place_of(resources.last_copy_at))
    pending = Value(BOOL, code.function.load(code.types[BOOL], resources.copy_pending))
    code.forbid(pending, "the kernel ends without waiting for an asynchronous copy")
    return code.function


def _witness(code: Code, alarm: Region) -> int:
    """The alarm's second word. With a constant index, lavapipe would load it once for all lanes."""
    one = code.convert(code.convert(Value(UINT, workarounds.opaque_word(code.function)), BOOL), UINT)
    return alarm.load(code, one, UINT, False).id


def _with_preparation(resources: Resources, body: Function) -> Function:
    to_clear: dict[Region, bytes] = {}
    for variable, region in resources.regions() if resources.module.literal else ():
        if region.storage == "Workgroup" and any(mask := _bytes_to_clear(variable, region)):
            to_clear[region] = mask
    if not to_clear and not resources.sub_group_size:
        return body
    code = Code(resources.module.function(), resources.shared.types)
    if resources.sub_group_size:
        count_sub_group(code, resources)
    for region, mask in to_clear.items():
        _clear(code, resources, region, mask)
    if to_clear:
        workgroup = code.id(code.enumerant("Scope", "Workgroup"))
        semantics = code.id(code.enumerant("MemorySemantics", "AcquireRelease|WorkgroupMemory"))
        code.function.do("OpControlBarrier", workgroup, workgroup, semantics)
    code.function.call(body)
    return code.function


def _bytes_to_clear(variable: tree.Variable, region: Region) -> bytes:
    """Which bytes of each item of local memory must start as zero, lest the reference call them unset.

    A kernel may copy a struct whose padding it never set. And an element that is stored to in parts would
    never count as set.
    """
    if region.has_partial_stores:
        return b"\1" * region.element_size
    item = variable.declared.type
    item = item.to.type if isinstance(item, Pointer) else item
    while isinstance(item, Array):
        item = item.element
    return padding_mask(item) if region.variables and item.size <= limits.VARIABLE_BYTES else b""


def _clear(code: Code, resources: Resources, region: Region, mask: bytes) -> None:
    """The invocations share out the region's items, and zero the elements that `mask` marks in each."""
    function, size = code.function, region.element_size
    count = code.binary("/", code.plus(region.size(code), len(mask) - 1), word(len(mask)))
    counter = function.variable(code.types[UINT])
    function.store(counter, code.id(local_linear_id(code, resources)))
    with function.loop() as loop:
        item = Value(UINT, function.load(code.types[UINT], counter))
        loop.break_unless(code.binary("<", item, count).id)
        for offset in range(0, len(mask), size):
            if any(mask[offset : offset + size]):
                start = code.binary("*", item, word(len(mask)))
                index = code.whole_units(code.plus(start, offset), size)
                zero = code.to_memory(Value.zero(INTEGERS[False, 8 * size]))
                function.store(region.pointer(code, index, size), zero)
        function.store(counter, code.binary("+", item, work_group_size(code, resources)).id)
