"""The shape of a source. A node is a stretch of tokens."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto


class Kind(Enum):
    """The comments list a node's children."""

    UNIT = auto()  # functions, declarations and directives
    FUNCTION = auto()  # a DECLARATOR for each parameter, then the BLOCK
    DECLARATION = auto()  # the MEMBERS of a struct or block that it defines, then DECLARATORs
    MEMBERS = auto()  # DECLARATIONs
    DECLARATOR = auto()  # the initializer, if any
    BLOCK = auto()  # statements
    IF = auto()  # the condition, then one or two statements
    LOOP = auto()  # what its parentheses hold, then the body. Of `do`: the body, then the condition
    SWITCH = auto()  # the selector and the BLOCK
    LABEL = auto()
    RETURN = auto()  # the value, if any
    EVALUATION = auto()  # the expression
    OTHER = auto()  # a directive, a jump, or what was not understood

    NAME = auto()
    LITERAL = auto()
    GROUP = auto()  # what the parentheses hold
    LIST = auto()  # the items, which commas separate
    UNARY = auto()  # the operand, also of a cast
    BINARY = auto()
    ASSIGNMENT = auto()  # the target, and the value unless it is `++` or `--`
    CHOICE = auto()  # the three operands of `?:`
    CALL = auto()  # the function or type, then the arguments
    INDEX = auto()  # the array and the index
    MEMBER = auto()  # the struct or vector


EXPRESSIONS = frozenset(kind for kind in Kind if kind.value >= Kind.NAME.value)
# Expressions that need parentheses to be an operand.
LOOSE = frozenset({Kind.BINARY, Kind.ASSIGNMENT, Kind.CHOICE, Kind.LIST})


@dataclass(eq=False, slots=True)
class Node:
    kind: Kind
    start: int
    stop: int
    children: list["Node"] = field(default_factory=list)
    key: int = -1  # the place of its operator or keyword, or of the name that it declares
    parent: "Node" = field(init=False, repr=False)  # the UNIT is its own

    def __post_init__(self) -> None:
        self.parent = self
        for child in self.children:
            child.parent = self

    def walk(self, backwards: bool = False) -> Iterator["Node"]:
        """Itself and all below it, each node before its children."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting += node.children if backwards else reversed(node.children)

    def all(self, *kinds: Kind) -> list["Node"]:
        return [node for node in self.walk() if node.kind in kinds]

    def is_first(self, *parents: Kind) -> bool:
        """Whether it is the first child of a node of such a kind."""
        return self.parent.kind in parents and self.parent.children[0] is self

    def without_parentheses(self) -> "Node":
        node = self
        while node.kind == Kind.GROUP and node.children:
            node = node.children[0]
        return node

    def whole_access(self) -> "Node":
        """Of `a` in `a[1].x`, that whole expression."""
        node = self
        while node.is_first(Kind.INDEX, Kind.MEMBER):
            node = node.parent
        return node
