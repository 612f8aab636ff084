"""The products of cooperative matrices that a device lists, as a case names them and as it requires them."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from vkrunner.errors import CaseError, Location, NotSupported

REQUIREMENT = "cooperative_matrix"
GLSL_TYPES = {
    "f16": "float16_t",
    "f32": "float",
    "f64": "double",
    "i8": "int8_t",
    "i16": "int16_t",
    "i32": "int",
    "i64": "int64_t",
    "u8": "uint8_t",
    "u16": "uint16_t",
    "u32": "uint",
    "u64": "uint64_t",
    "bf16": "bfloat16_t",
    "e4m3": "floate4m3_t",
    "e5m2": "floate5m2_t",
}
_TYPE = f"_({'|'.join(GLSL_TYPES)})"
_LABEL = rf"(?<!\d)(\d{{1,4}})x(\d{{1,4}})x(\d{{1,4}}){_TYPE * 4}(_saturating)?(_per_workgroup)?"


class MatrixShape(NamedTuple):
    """A product of cooperative matrices that a device can do: (m x k) * (k x n) + (m x n)."""

    m: int
    n: int
    k: int
    a: str  # the component types: keys of GLSL_TYPES
    b: str
    c: str
    result: str
    saturating: bool = False
    scope: str = "Subgroup"  # or Workgroup

    @property
    def label(self) -> str:
        """Its part of a case's name. That says all, so the case can be loaded without the device."""
        suffix = "_saturating" if self.saturating else ""
        if self.scope == "Workgroup":
            suffix += "_per_workgroup"
        return f"{self.m}x{self.n}x{self.k}_{self.a}_{self.b}_{self.c}_{self.result}{suffix}"


ListShapes = Callable[[], Sequence[MatrixShape]]  # called only if a family asks, since it opens a device

# What the reference lists, which can do any. The first also stands in where no device lists one.
USUAL_SHAPES = (
    MatrixShape(16, 16, 16, "f16", "f16", "f32", "f32"),
    MatrixShape(16, 8, 16, "f16", "f16", "f16", "f16"),
    MatrixShape(16, 16, 32, "u8", "u8", "u32", "u32"),
    MatrixShape(16, 8, 32, "i8", "u8", "i32", "i32"),
    MatrixShape(16, 16, 16, "i8", "i8", "i32", "i32", saturating=True),
)


def shapes_named_in(text: str) -> list[MatrixShape]:
    return [
        MatrixShape(
            int(m), int(n), int(k), a, b, c, result, bool(saturates), "Workgroup" if wide else "Subgroup"
        )
        for m, n, k, a, b, c, result, saturates, wide in re.findall(_LABEL, text)
    ]


_TYPE_WORDS = {word: name for name, glsl in GLSL_TYPES.items() for word in (name, glsl)}
_TYPE_WORDS |= {"float32_t": "f32", "float64_t": "f64", "int32_t": "i32", "uint32_t": "u32"}
_SCOPES = {
    "subgroup": "Subgroup",
    "workgroup": "Workgroup",
    "queue_family": "QueueFamily",
    "device": "Device",
}
# Each key of a requirement but the sizes: its field of MatrixShape, and what its words mean.
_KEYS: dict[str, tuple[str, dict[str, str] | dict[str, bool]]] = {
    **{key: (key, _TYPE_WORDS) for key in ("a", "b", "c", "result")},
    "saturating_accumulation": ("saturating", {"true": True, "false": False, "1": True, "0": False}),
    "scope": ("scope", _SCOPES),
}


def is_requirement(text: str) -> bool:
    return text.split()[:1] == [REQUIREMENT]


def required_fields(requirement: str, where: Location | None = None) -> dict[str, object]:
    """The fields of a `MatrixShape` that VkRunner's `cooperative_matrix m=16 a=float16_t` asks for."""
    fields: dict[str, object] = {}
    for word in requirement.split()[1:]:
        key, _, value = word.partition("=")
        if key in ("m", "n", "k"):
            if not re.fullmatch(r"[1-9][0-9]{0,8}", value):
                raise CaseError(f"expected a size after {key}=, not '{value[:40]}'", where)
            fields[key] = int(value)
        elif key in _KEYS:
            field, meanings = _KEYS[key]
            if value.lower() not in meanings:
                raise CaseError(
                    f"expected one of {', '.join(meanings)} after {key}=, not '{value[:40]}'", where
                )
            fields[field] = meanings[value.lower()]
        else:
            raise CaseError(f"expected a key of m, n, k, {', '.join(_KEYS)}, not '{word[:40]}'", where)
    return fields


def checked_requirement(requirement: str, where: Location) -> str:
    """The requirement in VkRunner's spelling, which every format then takes."""
    words = [REQUIREMENT]
    for field, value in required_fields(requirement, where).items():
        key = "saturating_accumulation" if field == "saturating" else field
        spelled = GLSL_TYPES.get(str(value)) or re.sub("(?<=[a-z])(?=[A-Z])", "_", str(value)).lower()
        words.append(f"{key}={spelled}")
    return " ".join(words)


def check_listed(requirement: str, shapes: Sequence[MatrixShape] | None) -> None:
    """`shapes` is as `Offer.matrix_shapes`."""
    wanted = required_fields(requirement).items()
    if shapes is not None and not any(wanted <= shape._asdict().items() for shape in shapes):
        raise NotSupported(f"the device lists no {requirement}")
