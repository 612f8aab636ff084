"""Expectations made from a run: tight where the result is exact, and no tighter than Vulkan is."""

import numpy as np
import pytest

from vkrunner.authoring.expected import expectations
from vkrunner.data.formats import find_format
from vkrunner.data.layout import Numeric, lay_out
from vkrunner.errors import Location
from vkrunner.model.case import Case
from vkrunner.model.outcome import Latitude, Outcome, Status
from vkrunner.model.resources import Resource, Shape
from vkrunner.verify.expectation import verify

HERE = Location("case", 1)


def judge(dtype, values, low, high, chosen=(), format=None):
    """A function that tells whether some results meet the expectations."""
    values, low, high = (np.array(each, dtype).view(np.uint8) for each in (values, low, high))
    is_chosen = np.zeros(len(values), bool)
    is_chosen[list(chosen)] = True
    if format:
        shape = Shape(find_format(format), (len(values) // find_format(format).size, 1, 1))
        resource = Resource("out", len(values), HERE, shape=shape)
    else:
        element = lay_out(Numeric(np.dtype(dtype)), "std430", None)
        resource = Resource("out", len(values), HERE, element=element)
    case = Case(HERE, {"out": resource}, ())
    outcome = Outcome(Status.PASS, buffers={"out": values}, latitudes={"out": Latitude(low, high, is_chosen)})
    steps = expectations(case, outcome, "out")

    def passes(*results):
        data = np.array(results, dtype).view(np.uint8)
        return steps and not any(verify(step, case.resources, lambda name: data, False) for step in steps)

    return passes


@pytest.mark.parametrize("gap", [2.0**-22, 0.75, 3])
def test_each_float_has_its_own_range(gap):
    passes = judge("f4", [1, 1, np.nan], [1, 1 - gap, np.nan], [1, 1 + gap, np.nan])
    assert passes(1, 1 - gap, np.nan)
    assert passes(1, 1 + gap, np.nan)
    assert not passes(1, 1 + 3 * gap, np.nan)
    assert not passes(1 + 2.0**-23, 1, np.nan)
    assert not passes(1, 1, 0)


def test_the_drivers_choices_are_not_compared():
    passes = judge("u2", [1, 2, 3, 4, 5], [1, 2, 3, 4, 5], [1, 2, 3, 9, 5], chosen=[0, 5])
    assert passes(7, 2, 7, 7, 5)
    assert not passes(1, 7, 3, 4, 5)
    assert not passes(1, 2, 3, 4, 7)


def test_nothing_is_expected_of_a_resource_that_is_all_choice():
    assert judge("f4", [1], [-np.inf], [np.inf])(1) == []


def test_a_channel_may_be_a_step_off():
    passes = judge("u1", [9, 8, 7, 6], [9, 7, 7, 6], [9, 8, 7, 6], chosen=[3], format="B8G8R8A8_UNORM")
    assert passes(9, 7, 7, 0)
    assert not passes(9, 6, 7, 6)
    assert not passes(8, 8, 7, 6)
