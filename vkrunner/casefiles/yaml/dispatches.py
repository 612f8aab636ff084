"""The step `dispatch`, with the arguments of a kernel."""

import re

from vkrunner.casefiles.yaml.nodes import Node, Scalar, Table, refuse
from vkrunner.casefiles.yaml.numbers import integer, literal, number, triple
from vkrunner.casefiles.yaml.pipelines import Context
from vkrunner.data.formulas import Scope
from vkrunner.model.pipelines import Argument, Constant, LocalMemory, Pipeline
from vkrunner.model.steps import Dispatch

_PER_DISPATCH = ("groups", "indirect", "push")


def dispatch(context: Context, node: Node) -> Dispatch:
    fields = node.fields("dispatch")
    if "indirect" in fields:
        from vkrunner.casefiles.yaml.indirect import dispatch_command

        refuse(fields, "groups", "cannot go with indirect")
        groups, indirect = (1, 1, 1), dispatch_command(context.catalog, fields["indirect"])
    elif "groups" in fields:
        groups, indirect = triple(fields["groups"], 1), None
    else:
        raise node.error("dispatch needs the key 'groups', or 'indirect'")
    pipeline = context.pipeline(
        fields, _PER_DISPATCH, lambda: _pipeline(context, fields, node), implied=_dimensions(fields)
    )
    return Dispatch(node.where, pipeline, groups, context.push(fields), indirect)


def _dimensions(fields: dict[str, Node]) -> int:
    """How many the launch has, which a kernel can ask."""
    if "indirect" in fields:
        return 3
    return max(len(fields[key].items()) for key in ("groups", "block", "offset") if key in fields)


def _pipeline(context: Context, fields: dict[str, Node], node: Node) -> Pipeline:
    stage = context.stage("compute", fields, node)
    language = stage.shader.language
    if language != "opencl":
        refuse(fields, "args offset", "is only for OpenCL C")
    if language not in ("opencl", "tgsi"):
        refuse(fields, "block", "is only for TGSI and OpenCL C; this module sets its own workgroup size")
    slots, registers = context.bind(fields, [stage])
    return Pipeline(
        (stage,),
        node.where,
        slots,
        _arguments(context, fields["args"]) if "args" in fields else registers,
        triple(fields["block"], 1, 1) if "block" in fields else None,
        triple(fields["offset"], 0) if "offset" in fields else (0, 0, 0),
        _dimensions(fields),
    )


def _arguments(context: Context, node: Node) -> dict[str | int, Argument]:
    if not isinstance(node, Table):
        return {place: _argument(context, item) for place, item in enumerate(node.items())}
    return {_name_or_place(key): _argument(context, value) for key, value in node.entries.items()}


def _name_or_place(key: str) -> str | int:
    return int(key) if re.fullmatch(r"0|[1-9][0-9]{0,8}", key) else key


def _argument(context: Context, node: Node) -> Argument:
    if isinstance(node, Table):
        if "local" in node.entries:
            return LocalMemory(integer(node.fields("local")["local"], 1))
        return Constant(context.data(node)) if "type" in node.entries else (context.binding(node),)
    if isinstance(node, Scalar):
        is_declared = node.value in context.catalog.declared or node.value in context.samplers
        if is_declared or _is_name(node.value):
            return (context.binding(node),)
    return Constant(tuple(number(item, Scope(context.catalog, None)) for item in node.items()))


def _is_name(text: str) -> bool:
    """Whether a word can only be meant for a resource, and is no number."""
    return text.isidentifier() and literal(text) is None and text not in ("true", "false", "pi")
