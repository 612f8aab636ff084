"""Parses the functions of the library, each when it is first needed."""

from spvasm.opencl import library, tree
from spvasm.opencl.parse.statements import Parser
from spvasm.opencl.types import FLOAT
from spvasm.preprocess import preprocess


def with_body(function: tree.Function) -> tree.Function:
    """Typing a call needs only a signature, so a function of the library has no body until this is called."""
    template = function.template
    if template is None or function.body is not None:
        return function
    parser = Parser(preprocess(template.text, library.macros(template.type, template.result)))
    parser.template = template
    parser.real = next((each for each in (template.type, template.result) if each.is_float), FLOAT)
    parser.functions[function.name] = [function]
    parser.program()
    return function


def only_expression(function: tree.Function) -> tree.Expression | None:
    """What a function of the library returns, if it does nothing else. Calls of it are inlined."""
    body = with_body(function).body if function.template else None
    first = body.statements[0][1] if body else None
    return first.value if isinstance(first, tree.Jump) else None
