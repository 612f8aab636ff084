"""Where Amber's VkScript and VkRunner's read the same words differently."""

from collections.abc import Mapping
from typing import NamedTuple

from vkrunner.casefiles.common import drawing
from vkrunner.casefiles.common.data import AMBER_EPSILON
from vkrunner.casefiles.common.numbers import Notation
from vkrunner.model.steps import Tolerance


class Dialect(NamedTuple):
    is_amber: bool
    notation: Notation
    color_tolerance: Tolerance
    fuzzy_tolerance: Tolerance  # of ~=, until a `tolerance` command
    equality: tuple[Tolerance, ...]  # what == and != allow between floats
    rectangle: drawing.Corners
    state: Mapping[str, int | float]


AMBER = Dialect(
    True,
    Notation.AMBER,
    drawing.AMBER_COLOR_TOLERANCE,
    AMBER_EPSILON,
    (AMBER_EPSILON,),
    drawing.AMBER_RECTANGLE,
    drawing.AMBER_STATE,
)

_SRC_ALPHA, _ONE_MINUS_SRC_ALPHA, _SET = 6, 7, 15
VKRUNNER = Dialect(
    False,
    Notation.VKRUNNER,
    Tolerance(0.01),
    Tolerance(0.01),
    (),
    drawing.VKRUNNER_RECTANGLE,
    {
        **dict.fromkeys(("srcColorBlendFactor", "srcAlphaBlendFactor"), _SRC_ALPHA),
        **dict.fromkeys(("dstColorBlendFactor", "dstAlphaBlendFactor"), _ONE_MINUS_SRC_ALPHA),
        "logicOp": _SET,
        "maxDepthBounds": 0.0,
    },
)
