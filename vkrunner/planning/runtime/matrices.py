"""Rules on cooperative matrices."""

from typing import NamedTuple

from spvasm import grammar
from spvasm.interface import EntryPoint
from spvasm.reflection.index import name_of
from vkrunner.model.pipelines import vulkan_stage_name
from vkrunner.model.program import LinkedStage
from vkrunner.planning.code import StageCode
from vkrunner.planning.requirements import Need
from vkrunner.planning.runtime.findings import Findings, Invalid, Limited, ListedMatrix
from vkrunner.registry import lookup

# By CooperativeMatrixUse: its name, and the fields of a `MatrixShape` that its rows, columns and type are.
_USES = (("A", "m", "k", ("a",)), ("B", "k", "n", ("b",)), ("accumulator", "m", "n", ("c", "result")))
_SATURATING = 0x10  # of the CooperativeMatrixOperands. The four bits below it say which types are signed
_ENCODINGS = {"BFloat16KHR": "bf16", "Float8E4M3EXT": "e4m3", "Float8E5M2EXT": "e5m2"}


class _Matrix(NamedTuple):
    component: str  # as `MatrixShape` names it
    scope: str
    rows: int
    columns: int
    use: int

    def __str__(self) -> str:
        return f"{self.rows}x{self.columns} {self.component}"


def _matrix(code: StageCode, type_id: int, signed: bool | None = None) -> _Matrix:
    component, *ids = code.types.get(type_id)[1]
    scope, rows, columns, use = (code.integer(each) or 0 for each in ids)
    kind, (bits, *rest) = code.types.get(component)
    if kind == "OpTypeFloat":
        name = _ENCODINGS.get(name_of("FPEncoding", rest[0]), "?") if rest else f"f{bits}"
    else:
        name = f"{'i' if (rest[0] if signed is None else signed) else 'u'}{bits}"
    return _Matrix(name, name_of("Scope", scope), rows, columns, use)


def uses_matrices(entry: EntryPoint) -> bool:
    return any(op.startswith("OpCooperativeMatrix") and op.endswith("KHR") for op in entry.opcodes)


def whole_subgroups(module: LinkedStage) -> Findings:
    """VUID-VkPipelineShaderStageCreateInfo-module-08987, where the case leaves the size to the device."""
    control, size = module.stage.subgroup, module.entry.local_size
    if size and not (control.size or control.varying) and uses_matrices(module.entry):
        what = f"cooperative matrices need whole subgroups, the workgroup is {size[0]} wide"
        yield Limited(what, "subgroupSize", lambda subgroup: size[0] % subgroup == 0)


def matrix_types(code: StageCode) -> Findings:
    kind = code.module.stage.kind
    if not uses_matrices(code.entry):
        return  # Any such types are unused, or are those of another entry point.
    stage_bit = lookup.enumerants("VkShaderStage").get(vulkan_stage_name(kind), 0)
    what = f"the {kind} shader has cooperative matrices"
    yield Limited(what, "cooperativeMatrixSupportedStages", lambda stages: bool(int(stages) & stage_bit))
    for declaration in code.index.all("OpTypeCooperativeMatrixKHR"):
        matrix = _matrix(code, declaration.result or 0)
        if matrix.scope == "Workgroup":
            yield Need(("cooperativeMatrixWorkgroupScope",), "a matrix with the scope Workgroup")
        use, rows, columns, components = _USES[matrix.use]
        # An integer type has no sign of its own here: each multiplication says how it is read.
        types = {_matrix(code, declaration.result or 0, signed).component for signed in (False, True)}
        shape = {rows: matrix.rows, columns: matrix.columns, "scope": matrix.scope}
        alternatives = [shape | {field: name} for field in components for name in sorted(types)]
        yield ListedMatrix(f"{matrix} {use} matrix", alternatives, declaration.position)


def matrix_products(code: StageCode) -> Findings:
    for product in code.instructions(["OpCooperativeMatrixMulAddKHR"]):
        mask = product.operands[3] if len(product.operands) > 3 else 0
        types = [*map(code.uses.type_of, product.operands[:3]), product.type or 0]
        a, b, c, result = (_matrix(code, each, bool(mask >> bit & 1)) for bit, each in enumerate(types))
        fields = {
            "m": a.rows,
            "n": b.columns,
            "k": a.columns,
            "a": a.component,
            "b": b.component,
            "c": c.component,
            "result": result.component,
            "scope": a.scope,
            "saturating": bool(mask & _SATURATING),
        }
        what = f"{'saturating ' if mask & _SATURATING else ''}product {a} * {b} + {c} = {result}"
        yield ListedMatrix(what, [fields], product.position)


def matrix_strides(code: StageCode) -> Findings:
    for access in code.instructions(["OpCooperativeMatrixLoadKHR", "OpCooperativeMatrixStoreKHR"]):
        pointer, *rest = access.operands
        type_id = access.type or code.uses.type_of(rest.pop(0))
        pointer_kind, pointer_type = code.types.get(code.uses.type_of(pointer))
        stride = code.integer(rest[1]) if len(rest) > 1 else None
        if stride is None or pointer_kind != "OpTypePointer":
            continue
        matrix = _matrix(code, type_id)
        by_rows = code.integer(rest[0]) == grammar.enumerant("CooperativeMatrixLayout", "RowMajorKHR")
        alignment = min(16, (matrix.columns if by_rows else matrix.rows) * code.types.scalar_size(type_id))
        size = stride * code.types.std430(pointer_type[1])[0]
        if alignment and size % alignment:
            message = f"the stride of {access.op} is {size} bytes, and must be a multiple of {alignment}"
            yield Invalid(message, access.position)
