"""The key `indirect` of a dispatch or a draw."""

from vkrunner.casefiles.yaml.catalog import Catalog
from vkrunner.casefiles.yaml.nodes import Node, refuse
from vkrunner.casefiles.yaml.numbers import integer_at
from vkrunner.casefiles.yaml.resources import MAX_SIZE
from vkrunner.model.steps import Indirect

MAX_DRAWS = 65535  # what every device with multiDrawIndirect can do


def dispatch_command(catalog: Catalog, node: Node) -> Indirect:
    fields = node.short_for("indirect", "buffer")
    refuse(fields, "draws stride count_buffer count_offset", "is only for a draw")
    return Indirect(catalog.find(fields["buffer"]).name, integer_at(fields, "offset", 0, 0, MAX_SIZE))


def draw_commands(catalog: Catalog, node: Node, command_size: int) -> Indirect:
    fields = node.short_for("indirect", "buffer")
    if "count_buffer" not in fields:
        refuse(fields, "count_offset", "needs a count_buffer")
    buffer = catalog.find(fields["buffer"])
    offset = integer_at(fields, "offset", 0, 0, MAX_SIZE)
    stride = integer_at(fields, "stride", command_size, command_size)
    held = max((buffer.size - offset - command_size) // stride + 1, 1)
    if "draws" not in fields and held > MAX_DRAWS:
        raise node.error(f"{buffer.name} has room for {held} commands; give 'draws', up to {MAX_DRAWS}")
    return Indirect(
        buffer.name,
        offset,
        integer_at(fields, "draws", held, 1, MAX_DRAWS),
        stride,
        catalog.find(fields["count_buffer"]).name if "count_buffer" in fields else None,
        integer_at(fields, "count_offset", 0, 0, MAX_SIZE),
    )
