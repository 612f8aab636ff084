"""AmberScript's SERIES_FROM, as values that are made a chunk at a time."""

import numpy as np

from spvasm.records import record
from vkrunner.data.plain import Plain
from vkrunner.data.scalars import DType, convert, cut_to_half, unsigned
from vkrunner.data.values import Array
from vkrunner.errors import Location


@record(frozen=True, eq=False)
class Series(Plain):
    """`first + step * i`. Floats are worked out as doubles and then rounded; integers wrap around."""

    first: int | float
    step: int | float
    dtype: DType
    where: Location

    def __call__(self, start: int, stop: int) -> Array:
        dtype = self.dtype
        if dtype.kind == "f":
            with np.errstate(all="ignore"):
                doubles = np.arange(start, stop, dtype=np.float64)
                doubles *= self.step
                doubles += self.first
                if dtype == np.float16:
                    return cut_to_half(convert(doubles, np.dtype(np.float32), self.where), self.where)
                return convert(doubles, dtype, self.where)
        result = np.arange(start, stop, dtype=np.uint32).astype(unsigned(dtype), copy=False).view(dtype)
        result *= dtype.type(self.step)
        result += dtype.type(self.first)
        return result
