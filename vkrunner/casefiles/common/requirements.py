"""The scripts' names for features and extensions."""

import re

from vkrunner.casefiles.common.line import Line
from vkrunner.registry.lookup import check_requirement

_SUBGROUP_PREFIXES = {"SubgroupSupportedOperations": "subgroup", "SubgroupSupportedStages": "subgroup_stage"}


def read_requirement(line: Line) -> str:
    """Amber puts a structure's name, in a spelling of its own, before the member's."""
    group, _, name = line.word("a feature or extension").rpartition(".")
    if group in _SUBGROUP_PREFIXES:
        name = f"{_SUBGROUP_PREFIXES[group]}.{re.sub('(?=[A-Z])', '_', name).lower()}"
    return check_requirement(name, line.where)
