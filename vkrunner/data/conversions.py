"""How the numbers that a case gives become the values of a type, a format, a mask or a tolerance."""

import numpy as np

from spvasm.records import record
from vkrunner.data.channels import Field
from vkrunner.data.expressions.arithmetic import truth
from vkrunner.data.formats import Format
from vkrunner.data.scalars import DType, convert
from vkrunner.data.values import Array
from vkrunner.errors import CaseError, Location

_DOUBLE = np.dtype(np.float64)


@record(frozen=True)
class ToType:
    dtype: DType

    def __call__(self, numbers: Array, where: Location | None) -> Array:
        return convert(numbers, self.dtype, where)


@record(frozen=True)
class AsWritten:
    """For expected values that are not rounded to the type of what they are compared with."""

    def __call__(self, numbers: Array, where: Location | None) -> Array:
        return convert(numbers, _DOUBLE, where)


@record(frozen=True)
class ToTruth:
    def __call__(self, numbers: Array, where: Location | None) -> Array:
        return truth(numbers)


@record(frozen=True)
class ToMargin:
    def __call__(self, numbers: Array, where: Location | None) -> Array:
        margins = convert(numbers, _DOUBLE, where)
        if not ((margins >= 0) & (margins < np.inf)).all():
            raise CaseError("a tolerance must be finite and not negative", where)
        return margins


@record(frozen=True)
class ToChannels:
    """Checks that the format can hold the numbers. If `rounded`, it gives what the format then holds."""

    format: Format
    channels: str
    rounded: bool

    def __call__(self, numbers: Array, where: Location | None) -> Array:
        format = self.format
        shares_exponent = format.field("e") is not None
        rows = numbers.reshape(-1, len(self.channels))
        result = np.empty(rows.shape, format.dtype)
        for column, channel in enumerate(self.channels):
            field = format.field(channel)
            assert field is not None
            is_scalar_type = field.is_integer or field.numeric == "SFLOAT"
            values = convert(rows[:, column], field.storage if is_scalar_type else _DOUBLE, where)
            if not (is_scalar_type and field.is_whole):
                self._check_range(field, values, where)
            if self.rounded and not (is_scalar_type or shares_exponent):
                values = field.decode(field.encode(values))
            result[:, column] = values
        if self.rounded and shares_exponent and self.channels == format.channels:
            result = format.decode(format.encode(result))
        return result.reshape(-1)

    def _check_range(self, field: Field, values: Array, where: Location | None) -> None:
        low, high = field.value_range
        slack = 0.5 / field.scale if field.scale > 1 else 0
        fits = (values > low - slack) & (values < high + slack) | (values == low) | (values == high)
        if field.numeric == "UFLOAT" and self.format.field("e") is None:
            fits |= np.isnan(values) | (values == np.inf)
        if not fits.all():
            misfit = values[~fits][0]
            raise CaseError(f"{misfit:g} does not fit {self.format.name}, from {low:g} to {high:g}", where)


Conversion = ToType | AsWritten | ToTruth | ToMargin | ToChannels
