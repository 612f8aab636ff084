"""The typed tree. Conversions are explicit in it, and members and elements are pointer arithmetic."""

from dataclasses import field
from typing import NamedTuple

from spvasm.opencl.types import Number, Pointer, Qualified, Type
from spvasm.records import record


@record(eq=False)
class Variable:
    name: str
    declared: Qualified
    at: int = 0  # the index of its name among the tokens
    in_memory: bool = False  # it needs an address, so it cannot be kept as separate lanes
    assigned: bool = False  # it changes after its declaration
    used: bool = False
    constant: "Constant | None" = None  # its value, if that is known and never changes
    initial: "list[Part] | None" = None  # its contents, if it is in the constant address space
    same_as: "Expression | None" = None  # for a temporary that a built-in makes: the one value that it holds
    per_invocation: bool = False  # a local array with an element for each invocation of the workgroup


class Template(NamedTuple):
    """The text of a function of the library, and the types that `T` and `R` stand for in it."""

    text: str
    type: Number
    result: Number


@record(eq=False)
class Function:
    name: str
    result: Type
    parameters: list[Variable]
    at: int = 0
    body: "Block | None" = None
    tokens: int = 0  # how many its body has
    is_kernel: bool = False
    overloadable: bool = False
    template: Template | None = None  # for a function of the library
    required_size: tuple[int, int, int] | None = None
    callees: "dict[Function, int]" = field(default_factory=dict)  # each with the token of a call
    mentioned: dict[Variable, None] = field(default_factory=dict)  # the variables that it names
    # Each assignment of a pointer, an image or a sampler to a variable. None stands for the result.
    flows: "list[tuple[Variable | None, Expression]]" = field(default_factory=list)


@record(eq=False)
class Expression:
    type: Type
    at = 0  # set by the parser: the token whose line it is charged to, or 0 for the line of its parent


@record(eq=False)
class Constant(Expression):
    """A scalar, a null pointer or a literal sampler."""

    value: int | float


@record(eq=False)
class Name(Expression):
    variable: Variable


@record(eq=False)
class Address(Expression):
    variable: Variable


@record(eq=False)
class Advance(Expression):
    """A pointer moved by `index` times `scale` bytes."""

    pointer: Expression
    index: Expression
    scale: int


@record(eq=False)
class Dereference(Expression):
    pointer: Expression
    through: Pointer
    align: int
    # The steps within `pointer` that index an array inside a larger object, each with that array's length.
    bounds: dict[Expression, int] = field(default_factory=dict)


@record(eq=False)
class Swizzle(Expression):
    operand: Expression
    lanes: tuple[int, ...]


@record(eq=False)
class Compose(Expression):
    """The lanes of the parts, one after another."""

    parts: list[Expression]


@record(eq=False)
class Convert(Expression):
    """Converts each lane, or a scalar for every lane. A vector's true becomes -1."""

    operand: Expression


@record(eq=False)
class Reinterpret(Expression):
    operand: Expression


@record(eq=False)
class Unary(Expression):
    operator: str
    operand: Expression


@record(eq=False)
class Binary(Expression):
    """Both operands have one type. Comparisons give bools."""

    operator: str
    left: Expression
    right: Expression


@record(eq=False)
class Reduce(Expression):
    """An operator applied across a vector's lanes."""

    operator: str
    operand: Expression


@record(eq=False)
class Choice(Expression):
    test: Expression
    yes: Expression
    no: Expression
    eager: bool = False  # both sides are evaluated, and the test may be a vector


@record(eq=False)
class Previous(Expression):
    """In the value of an `Assign`: what its target held."""

    target: Expression


@record(eq=False)
class Assign(Expression):
    target: Expression
    value: Expression
    reads: bool = False  # `value` contains a `Previous`, as for `+=`
    gives_previous: bool = False  # as for `x++`


@record(eq=False)
class Then(Expression):
    """Statements, and then a value. With no statements, it makes a value of what could be assigned to."""

    first: "list[Statement]"
    value: Expression


@record(eq=False)
class Call(Expression):
    function: Function
    arguments: list[Expression]


@record(eq=False)
class EachLane(Expression):
    """A function of scalars, called for each lane. A scalar argument serves every lane."""

    type: Number
    function: Function
    arguments: list[Expression]


@record(eq=False)
class Intrinsic(Expression):
    """A built-in that cannot be written in OpenCL C. `family` picks the code that lowers it."""

    family: str
    name: str  # what to do within the family; for `printf`, the format
    arguments: list[Expression]


Part = tuple[int, Expression]  # of an initializer: a byte offset and its value


@record(eq=False)
class Declare:
    variable: Variable
    parts: list[Part] | None  # None without an initializer; what an initializer leaves out is zero


@record(eq=False)
class Block:
    statements: "list[tuple[int, Statement]]"  # each with the index of its first token


@record(eq=False)
class If:
    test: Expression
    yes: Block
    no: Block | None


@record(eq=False)
class Loop:
    test: Expression | None
    body: Block
    step: Expression | None = None
    tests_last: bool = False
    has_jumps: bool = False  # a break, continue or return stands in its body


@record(eq=False)
class Section:
    values: list[int]
    is_default: bool
    body: Block


@record(eq=False)
class Switch:
    selector: Expression
    sections: list[Section]


@record(eq=False)
class Jump:
    keyword: str
    value: Expression | None = None


Statement = Expression | Declare | Block | If | Loop | Switch | Jump
