"""Cuts functions into *segments*: runs of instructions that lanes enter and leave together.

A block is one segment, or several if it has calls or barriers. Within a segment a value is held for just the
running lanes. One that another segment needs is kept in a cell meanwhile.
"""

from collections.abc import Iterator
from dataclasses import field

from spvasm import ir
from spvasm.ir import Instruction
from spvasm.records import record
from vkrunner.backends.reference.context import Action, Context, Effects
from vkrunner.backends.reference.instructions.relaxing import relaxing
from vkrunner.backends.reference.instructions.table import compile_instruction
from vkrunner.backends.reference.lanes import Cell
from vkrunner.backends.reference.pointers import VARIABLES

_SPLITTING = ("OpFunctionCall", "OpControlBarrier")


@record(eq=False)
class Segment:
    routine: "Routine"
    order: int  # its place in the routine
    instructions: list[Instruction]
    exit: Instruction  # a block's terminator, a call or a barrier
    targets: list["Segment"] = field(default_factory=list)  # in the order of the exit's operands
    cases: list[int] = field(default_factory=list)  # of a switch, one for each target after the default
    selection_merge: "Segment | None" = None  # if its exit begins a selection
    loop_merge: "Segment | None" = None  # if it begins a loop
    phi_values: list[tuple[Cell, int]] = field(default_factory=list)  # what it gives its targets' OpPhi
    actions: list[Action] | None = None  # once it is compiled
    effects: Effects = field(default_factory=Effects)


class Routine:
    """A function's segments, ordered so that each construct's come before its merge block's."""

    def __init__(self, context: Context, function: ir.Function) -> None:
        self._context = context
        self.parameters = [each.result for each in function.parameters if each.result]
        self.segments: list[Segment] = []
        first: dict[int, Segment] = {}
        last: dict[int, Segment] = {}
        blocks = self._in_structured_order(function)
        for block in blocks:
            start = len(self.segments)
            self._cut(block)
            first[block.id], last[block.id] = self.segments[start], self.segments[-1]
        for block in blocks:
            if block.merge and block.merge.op == "OpLoopMerge":
                first[block.id].loop_merge = first[block.merge.operands[0]]
            elif block.merge:
                last[block.id].selection_merge = first[block.merge.operands[0]]
        for segment in self.segments:
            if segment.exit.op in _SPLITTING:
                segment.targets = [self.segments[segment.order + 1]]
            else:
                labels, segment.cases = self._branches(segment.exit)
                segment.targets = [first[label] for label in labels]
        self._phi_cells: dict[int | None, Cell] = {}
        for segment in first.values():
            for phi in (each for each in segment.instructions if each.op == "OpPhi"):
                cell = self._phi_cells[phi.result] = context.new_cell()
                for value, parent in zip(phi.operands[::2], phi.operands[1::2], strict=True):
                    if parent in last:
                        last[parent].phi_values.append((cell, value))
        self._find_cells()

    def _branches(self, terminator: Instruction) -> tuple[list[int], list[int]]:
        """The labels that it can go to, and for a switch the literals of its cases."""
        operands = terminator.operands
        if terminator.op == "OpBranch":
            return [operands[0]], []
        if terminator.op == "OpBranchConditional":
            return [operands[1], operands[2]], []
        if terminator.op != "OpSwitch":
            return [], []
        selector, default, *rest = operands
        words = ir.case_words(terminator, self._context.definitions)
        limit = 1 << (8 * self._context.type_of(selector).size)
        labels, cases = [default], []
        for start in range(0, len(rest), words + 1):
            *literal, label = rest[start : start + words + 1]
            cases.append(sum(word << (32 * number) for number, word in enumerate(literal)) % limit)
            labels.append(label)
        return labels, cases

    def _in_structured_order(self, function: ir.Function) -> list[ir.Block]:
        """Reverse postorder of a search that goes to a merge block first, and then to a continue target."""
        blocks = {block.id: block for block in function.blocks}

        def successors(block: ir.Block) -> Iterator[int]:
            if merge := block.merge:
                yield from merge.operands[: 2 if merge.op == "OpLoopMerge" else 1]
            assert block.terminator is not None
            yield from reversed(self._branches(block.terminator)[0])

        entry = function.blocks[0]
        postorder = []
        seen = {entry.id}
        stack = [(entry, successors(entry))]
        while stack:
            label = next((label for label in stack[-1][1] if label not in seen), None)
            if label is None:
                postorder.append(stack.pop()[0])
            else:
                seen.add(label)
                stack.append((blocks[label], successors(blocks[label])))
        return postorder[::-1]

    def _cut(self, block: ir.Block) -> None:
        terminator = block.terminator
        run: list[Instruction] = []
        for instruction in block.instructions:
            if instruction is terminator or instruction.op in _SPLITTING:
                self.segments.append(Segment(self, len(self.segments), run, instruction))
                run = []
            elif instruction.op not in ir.DEBUG_LINES:
                run.append(instruction)

    def _find_cells(self) -> None:
        """A literal that happens to equal an id counts as a use of it too, which costs only time."""
        context = self._context
        homes: dict[int | None, Segment | None] = dict.fromkeys(self.parameters)
        for segment in self.segments:
            homes |= {each.result: segment for each in segment.instructions if each.op not in VARIABLES}
            homes[segment.exit.result] = None
        self.cells: dict[int, Cell] = {}
        self._needs: dict[Segment, list[int]] = {}
        for segment in self.segments:
            used = {id_ for each in segment.instructions if each.op != "OpPhi" for id_ in each.operands}
            used.update(segment.exit.operands, (value for _, value in segment.phi_values))
            from_elsewhere = (id_ for id_ in used if id_ in homes and homes[id_] is not segment)
            needs = [id_ for id_ in from_elsewhere if id_ not in context.paths]
            self.cells |= {id_: context.new_cell() for id_ in needs if id_ not in self.cells}
            self._needs[segment] = needs

    def compile(self, segment: Segment) -> list[Action]:
        context = self._context
        context.effects = segment.effects
        reads = [(self.cells[id_], id_) for id_ in self._needs[segment]]
        writes, actions = list(segment.phi_values), []
        for instruction in segment.instructions:
            if instruction.op == "OpPhi":
                reads.append((self._phi_cells[instruction.result], instruction.result or 0))
            elif action := compile_instruction(context, instruction):
                actions.append(action)
            if context.machine.behaviour.bounds and (action := relaxing(context, instruction)):
                actions.append(action)
            if instruction.result in self.cells:
                writes.append((self.cells[instruction.result], instruction.result))
        segment.effects.cells += [cell for cell, _ in writes]
        segment.effects.unknown |= segment.exit.op in _SPLITTING
        machine, values = context.machine, context.values

        def read_cells() -> None:
            for cell, id_ in reads:
                values[id_] = cell.read(machine.lanes)

        def write_cells() -> None:
            for cell, id_ in writes:
                cell.write(machine.lanes, values[id_])

        if reads:
            actions.insert(0, read_cells)
        if writes:
            actions.append(write_cells)
        segment.actions = actions
        return actions
