"""Rules on the operands of rays, as far as they are constants."""

import math

from vkrunner.planning.code import StageCode
from vkrunner.planning.runtime.findings import Findings, Invalid

# Which operands are a ray's flags and its origin. The least distance, direction and greatest follow.
RAYS = {
    "OpRayQueryInitializeKHR": (2, 4),
    **dict.fromkeys(("OpTraceRayKHR", "OpTraceRayMotionNV"), (1, 6)),
    **dict.fromkeys(("OpHitObjectTraceRayNV", "OpHitObjectTraceRayMotionNV"), (2, 7)),
    **dict.fromkeys(("OpHitObjectTraceRayEXT", "OpHitObjectTraceRayMotionEXT"), (2, 7)),
    **dict.fromkeys(("OpHitObjectTraceReorderExecuteEXT", "OpHitObjectTraceMotionReorderExecuteEXT"), (2, 7)),
}
# A ray may have one flag of each group.
_RIVAL_FLAGS = {
    0x100 | 0x200: "SkipTriangles and SkipAABBs",
    0x100 | 0x10 | 0x20: "SkipTriangles, CullBackFacingTriangles and CullFrontFacingTriangles",
    0x1 | 0x2 | 0x40 | 0x80: "Opaque, NoOpaque, CullOpaque and CullNoOpaque",
}
_MOST_HIT_KIND = 127


def rays(code: StageCode) -> Findings:
    for ray in code.instructions(RAYS):
        flags_place, origin_place = RAYS[ray.op]
        flags = code.integer(ray.operands[flags_place]) or 0
        origin, least, direction, greatest = map(code.numbers, ray.operands[origin_place : origin_place + 4])
        for mask, names in _RIVAL_FLAGS.items():
            if (flags & mask).bit_count() > 1:
                yield Invalid(f"a ray may have only one of the flags {names}", ray.position)
        if not all(map(math.isfinite, origin + direction)):
            yield Invalid("a ray's origin and direction must be finite", ray.position)
        if not all(distance >= 0 for distance in least + greatest):
            yield Invalid("a ray's Tmin and Tmax must be 0 or more", ray.position)
        if least and greatest and least > greatest:
            yield Invalid("a ray's Tmin must not be above its Tmax", ray.position)


def hit_kinds(code: StageCode) -> Findings:
    for report in code.instructions(["OpReportIntersectionKHR"]):
        if (code.integer(report.operands[1]) or 0) > _MOST_HIT_KIND:
            yield Invalid(
                f"a hit kind must be from 0 to {_MOST_HIT_KIND}", report.position, is_script_habit=True
            )
