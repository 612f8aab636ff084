"""The typed tree. Conversions are explicit in it, and members and elements are pointer arithmetic."""

from dataclasses import dataclass, field

from spvasm.opencl.types import Number, Pointer, Qualified, Type


@dataclass(slots=True, eq=False)
class Variable:
    name: str
    declared: Qualified
    at: int = 0  # the index of its name among the tokens
    in_memory: bool = False  # it has an address
    assigned: bool = False  # after its declaration
    used: bool = False
    constant: "Constant | None" = None  # the value that it always has
    initial: "list[Part] | None" = None  # of one in the constant address space


@dataclass(slots=True, eq=False)
class Function:
    name: str
    result: Type
    parameters: list[Variable]
    at: int = 0
    body: "Block | None" = None
    tokens: int = 0  # in its body
    is_kernel: bool = False
    in_library: bool = False
    inline: "Expression | None" = None  # what a library function returns, if it does nothing else
    harmless: bool = False  # that expression is
    required_size: tuple[int, int, int] | None = None
    callees: "dict[Function, int]" = field(default_factory=dict)  # → the token of a call
    mentioned: dict[Variable, None] = field(default_factory=dict)
    # The pointers and handles that variables receive; None stands for the result.
    flows: "list[tuple[Variable | None, Expression]]" = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Expression:
    type: Type


@dataclass(slots=True, eq=False)
class Constant(Expression):
    """A scalar, a null pointer or a literal sampler."""

    value: int | float


@dataclass(slots=True, eq=False)
class Name(Expression):
    variable: Variable


@dataclass(slots=True, eq=False)
class Address(Expression):
    variable: Variable


@dataclass(slots=True, eq=False)
class Advance(Expression):
    """A pointer moved by `index` times `scale` bytes."""

    pointer: Expression
    index: Expression
    scale: int


@dataclass(slots=True, eq=False)
class Dereference(Expression):
    pointer: Expression
    through: Pointer
    align: int


@dataclass(slots=True, eq=False)
class Swizzle(Expression):
    operand: Expression
    lanes: tuple[int, ...]


@dataclass(slots=True, eq=False)
class Compose(Expression):
    """The lanes of the parts, one after another."""

    parts: list[Expression]


@dataclass(slots=True, eq=False)
class Convert(Expression):
    """Converts each lane, or a scalar for every lane. A vector's true becomes -1."""

    operand: Expression


@dataclass(slots=True, eq=False)
class Reinterpret(Expression):
    operand: Expression


@dataclass(slots=True, eq=False)
class Unary(Expression):
    operator: str
    operand: Expression


@dataclass(slots=True, eq=False)
class Binary(Expression):
    """Both operands have one type. Comparisons give bools."""

    operator: str
    left: Expression
    right: Expression


@dataclass(slots=True, eq=False)
class Reduce(Expression):
    """An operator applied across a vector's lanes."""

    operator: str
    operand: Expression


@dataclass(slots=True, eq=False)
class Choice(Expression):
    test: Expression
    yes: Expression
    no: Expression
    eager: bool  # both sides are evaluated, and the test may be a vector


@dataclass(slots=True, eq=False)
class Previous(Expression):
    """In the value of an `Assign`: what its target held."""

    target: Expression


@dataclass(slots=True, eq=False)
class Assign(Expression):
    target: Expression
    value: Expression
    reads: bool = False
    gives_previous: bool = False


@dataclass(slots=True, eq=False)
class Then(Expression):
    first: "list[Statement]"
    value: Expression


@dataclass(slots=True, eq=False)
class Call(Expression):
    function: Function
    arguments: list[Expression]


@dataclass(slots=True, eq=False)
class EachLane(Expression):
    """A function of scalars, called for each lane. A scalar argument serves every lane."""

    type: Number
    function: Function
    arguments: list[Expression]


@dataclass(slots=True, eq=False)
class Intrinsic(Expression):
    """A builtin that OpenCL C cannot spell; `family` picks the code that lowers it."""

    family: str
    name: str
    arguments: list[Expression]


Part = tuple[int, Expression]  # of an initializer: a byte offset and its value


@dataclass(slots=True, eq=False)
class Declare:
    variable: Variable
    parts: list[Part] | None  # what they leave out is zero


@dataclass(slots=True, eq=False)
class Block:
    statements: "list[tuple[int, Statement]]"  # each after the index of its first token


@dataclass(slots=True, eq=False)
class If:
    test: Expression
    yes: Block
    no: Block | None


@dataclass(slots=True, eq=False)
class Loop:
    test: Expression | None
    body: Block
    step: Expression | None = None
    tests_last: bool = False
    has_jumps: bool = False  # a break, continue or return stands in its body


@dataclass(slots=True, eq=False)
class Section:
    values: list[int]
    is_default: bool
    body: Block


@dataclass(slots=True, eq=False)
class Switch:
    selector: Expression
    sections: list[Section]


@dataclass(slots=True, eq=False)
class Jump:
    keyword: str
    value: Expression | None = None


Statement = Expression | Declare | Block | If | Loop | Switch | Jump
