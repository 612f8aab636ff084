"""A parameter whose values are the cooperative matrices that the device lists."""

from collections.abc import Sequence

from vkrunner.casefiles.yaml.nodes import Node, Scalar, Table
from vkrunner.casefiles.yaml.templates import Choice
from vkrunner.model.matrices import GLSL_TYPES, MatrixShape


def asks_for_matrices(values: Node) -> bool:
    return isinstance(values, Scalar) and values.value == "cooperative_matrices"


def matrix_choices(at: Node, shapes: Sequence[MatrixShape]) -> list[Choice]:
    def text(value: object) -> Node:
        return Scalar(at.source, at.line, at.column, str(value))

    choices = []
    for shape in shapes:
        keys: dict[str, object] = {"M": shape.m, "N": shape.n, "K": shape.k, "scope": shape.scope}
        keys["saturating"] = str(shape.saturating).lower()
        for matrix, scalar in (("a", shape.a), ("b", shape.b), ("c", shape.c), ("result", shape.result)):
            keys |= {f"{matrix}_type": scalar, f"{matrix}_glsl": GLSL_TYPES[scalar]}
        entries = [text(each) for pair in keys.items() for each in pair]
        choices.append(Choice(text(shape.label), Table(at.source, at.line, at.column, entries)))
    return choices
