"""The table of rules, and the check of a stage against it.

`requirements` has the rules that reflection alone decides. docs/validation.md says where each
RuntimeSpirv VUID is checked, and which are left to run time.
"""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from vkrunner.errors import CaseError, Location, NotSupported
from vkrunner.model.case import Case
from vkrunner.model.matrices import MatrixShape
from vkrunner.model.places import instruction_location, locate
from vkrunner.model.plan import Offer
from vkrunner.model.program import LinkedStage
from vkrunner.planning.code import StageCode
from vkrunner.planning.requirements import Need
from vkrunner.planning.runtime import images, interfaces, matrices, numbers, rays, scopes
from vkrunner.planning.runtime.findings import Finding, Findings, Invalid, Limited, ListedMatrix
from vkrunner.planning.runtime.plain import lacks_device_scope


class Rule(NamedTuple):
    vuids: str  # the numbers that end them
    triggers: Collection[str]  # opcodes, execution models and modes, and capabilities: one must be present
    check: Callable[[StageCode], Findings]


RULES = (
    Rule("06376 06377 06435 06436", images.WITH_OFFSETS, images.texel_offsets),
    Rule("07112", ["OpImageWrite"], images.written_components),
    Rule("06344-06347", ["InterpolationFunction"], images.interpolation_offsets),
    Rule("06289-06292", ["DenormFlushToZero", "RoundingModeRTZ"], numbers.independence),
    Rule("09559-09564", ["FloatControls2"], numbers.fast_math),
    Rule("10977-10979", ["OpFmaKHR"], numbers.fused_multiply_add),
    Rule("06328-06333 10756 10757 10980 11161 11162", ["Int8", "Int16", "Float16"], numbers.narrow_storage),
    Rule("11807", ["Int64"], numbers.wide_array_lengths),
    Rule("06267 06268", ["OpReadClockKHR"], scopes.clocks),
    Rule("06276 06277", scopes.BROADCASTS, scopes.broadcasts),
    Rule("09566", ["OpGroupNonUniformRotateKHR"], scopes.rotations),
    Rule("06379 09565", scopes.RECONVERGENCE_MODES, scopes.reconvergence),
    Rule("08985 10163 10164", ["CooperativeMatrixKHR"], matrices.matrix_types),
    Rule("10060", ["OpCooperativeMatrixMulAddKHR"], matrices.matrix_products),
    Rule("08986", ["CooperativeMatrixKHR"], matrices.matrix_strides),
    Rule("06348-06351 06355-06358 06552 06889-06893", rays.RAYS, rays.rays),
    Rule("06998", ["OpReportIntersectionKHR"], rays.hit_kinds),
    Rule("06272 06428", interfaces.COMPONENT_LIMITS, interfaces.locations),
    Rule("06767-06773", interfaces.EARLY_AND_LATE_MODES, interfaces.early_and_late_tests),
    Rule("06310-06312", ["GeometryStreams", *interfaces.STREAM_OPS], interfaces.streams),
    Rule("06308 06309 06313", ["Xfb"], interfaces.feedback_buffers),
    Rule("07332 07333", ["OpSetMeshOutputsEXT"], interfaces.mesh_outputs),
    Rule("07299-07302", ["OpEmitMeshTasksEXT"], interfaces.task_launches),
)
_TRIGGERS = frozenset(trigger for rule in RULES for trigger in rule.triggers)
_MOST_CACHED = 64
_cache: dict[tuple[object, ...], list[Finding]] = {}


def _findings(module: LinkedStage) -> list[Finding]:
    entry = module.entry
    present = _TRIGGERS.intersection(
        [entry.model, *entry.opcodes, *entry.modes, *module.reflection.capabilities]
    )
    if not present:
        return []
    key = module.binary, module.specialization, entry.model, entry.name
    if key not in _cache:
        if len(_cache) >= _MOST_CACHED:
            _cache.clear()
        code, rules = StageCode(module), [rule for rule in RULES if not present.isdisjoint(rule.triggers)]
        _cache[key] = [finding for rule in rules for finding in rule.check(code)]
    return _cache[key]


def check_stage(module: LinkedStage, offer: Offer, case: Case, validate: bool) -> Iterator[Need]:
    """Gives the features that the stage needs, and raises an error for any other rule that it breaks.

    Without `validate`, a module that is invalid on every device is let through.
    """
    if lacks_device_scope(offer.supported):
        yield from scopes.device_scope(StageCode(module))
    # That extension allows further shapes, which it lists in a form of its own.
    any_shape = any("cooperative_matrix2" in name or "FlexibleDimensions" in name for name in case.requires)
    try:
        findings = _findings(module)
    except LookupError:
        if validate:
            raise
        findings = []  # the module is too malformed to say what it needs
    for finding in (*findings, *matrices.whole_subgroups(module)):
        if isinstance(finding, Need):
            yield finding
        elif isinstance(finding, Invalid):
            if validate and not (case.lenient and finding.is_script_habit):
                raise CaseError(finding.message, _where(module, finding.position))
        elif isinstance(finding, Limited):
            value = offer.shader_limits.get(finding.limit)
            if value is not None and not finding.allows(value):
                message = (
                    f"{finding.what}, and the device's {finding.limit} is {_shown(finding.limit, value)}"
                )
                raise NotSupported(message, _where(module, finding.position))
        elif not any_shape and offer.matrix_shapes is not None:
            _check_listed(finding, offer.matrix_shapes, module)


def _check_listed(wanted: ListedMatrix, shapes: Collection[MatrixShape], module: LinkedStage) -> None:
    for fields in wanted.alternatives:
        if any(fields.items() <= shape._asdict().items() for shape in shapes):
            return
    sizes = ", ".join(dict.fromkeys(f"{shape.m}x{shape.n}x{shape.k}" for shape in shapes))
    message = f"the device lists no {wanted.what}; its sizes, as MxNxK, are {sizes or 'none'}"
    raise NotSupported(message, _where(module, wanted.position))


def _shown(limit: str, value: float) -> object:
    return ("32_BIT_ONLY", "ALL", "NONE")[int(value)] if limit.endswith("Independence") else value


def _where(module: LinkedStage, position: int | None) -> Location:
    return locate(module.stage.shader, None) if position is None else instruction_location(module, position)
