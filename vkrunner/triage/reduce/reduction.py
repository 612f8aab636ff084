"""A whole reduction: the search, then the module if that is asked for, then a last check of the result."""

from vkrunner.model.case import Case
from vkrunner.triage.reduce.lowering import Lower
from vkrunner.triage.reduce.oracle import Failing, Oracle
from vkrunner.triage.reduce.search import Search
from vkrunner.triage.reduce.trials import Trials, single


def go_on_in_spirv(search: Search, trials: Trials, oracle: Oracle) -> bool:
    """Whether the failure survived the change of language."""
    if all(shader.language == "spirv" for shader in search.best.candidate.shaders):
        return True
    lowered = trials.finish(single(Lower(search.best.candidate))).value
    result = trials.finish(oracle.fails_like(lowered, search.best)) if lowered else None
    if result is None:
        return False
    search.keep(result)
    search.run()
    return True


def confirmed(search: Search, trials: Trials, oracle: Oracle) -> Failing:
    """The smallest candidate that fails a second time. One may have failed by chance, or just been slow."""
    for power in range(len(search.history).bit_length()):
        failing = search.history[-(1 << power)]
        if trials.finish(oracle.fails_again(failing)):
            return failing
    return search.history[0]


def size(case: Case) -> str:
    """Of its shaders, for people."""
    lines = [line for shader in case.shaders for line in str(shader.source).splitlines() if line.strip()]
    if all(shader.language == "spirv" and isinstance(shader.source, str) for shader in case.shaders):
        return f"{sum(not line.lstrip().startswith(';') for line in lines)} instructions"
    return f"{len(lines)} lines"
