"""The terms of Vulkan's memory model."""

from typing import NamedTuple

# Scopes, by how far they reach. The *distance* of two invocations is the smallest scope that holds both.
INVOCATION, SUBGROUP, WORKGROUP, DEVICE = range(4)

# The classes of storage that a fence can name, as bits of its memory semantics.
BUFFER_MEMORY, WORKGROUP_MEMORY, IMAGE_MEMORY = CLASSES = (0x40, 0x100, 0x800)

_ACQUIRE, _RELEASE, _MAKE_AVAILABLE, _MAKE_VISIBLE = 0x2, 0x4, 0x2000, 0x4000
_BOTH = 0x8 | 0x10  # AcquireRelease and SequentiallyConsistent


class Semantics(NamedTuple):
    """What a fence, a barrier or an atomic orders."""

    scope: int
    released: tuple[int, ...] = ()  # classes of storage
    acquired: tuple[int, ...] = ()
    makes_available: bool = False
    makes_visible: bool = False

    @classmethod
    def of(cls, scope: int, mask: int) -> "Semantics":
        if scope == INVOCATION:
            return cls(scope)
        classes = tuple(storage for storage in CLASSES if mask & storage)
        return cls(
            scope,
            released=classes if mask & (_RELEASE | _BOTH) else (),
            acquired=classes if mask & (_ACQUIRE | _BOTH) else (),
            makes_available=bool(mask & _MAKE_AVAILABLE),
            makes_visible=bool(mask & _MAKE_VISIBLE),
        )


class Access(NamedTuple):
    """A kind of access to memory."""

    writes: bool
    storage: int  # one of CLASSES
    # How far fences can order it: a private access not at all, and one that is not coherent in its workgroup.
    reach: int = DEVICE
    domain: int = DEVICE  # how far it makes itself available or visible, without a fence's help
    atomic_scope: int = INVOCATION  # within which it does not race with other atomics
    site: int = 0  # an atomic's position in the module, where it matters which atomics meet
    reference: int = 0  # the id of its variable, if a driver may assume that no other aliases it

    @property
    def is_plain_store(self) -> bool:
        return self.writes and not self.atomic_scope
