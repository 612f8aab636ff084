"""Rewrites a compute case in another format, with the same verdict. Each writer works from the Case."""

from pathlib import Path

from vkrunner import casefiles
from vkrunner.casefiles.files import MAX_TEXT
from vkrunner.errors import CaseError, NotSupported


def convert(path: Path, variant: str = "") -> str:
    """A script as YAML, or a YAML case as AmberScript.

    Raises CaseError for a broken case, and NotSupported for one that the other format cannot express.
    """
    case = casefiles.load(path, variant)
    if path.suffix.lower() in casefiles.YAML_SUFFIXES:
        from vkrunner.casefiles.convert.to_amber import write_amber

        text = write_amber(case)
    else:
        from vkrunner.casefiles.convert.to_yaml import write_yaml
        from vkrunner.casefiles.yaml.loader import load_yaml

        text = write_yaml(case)
        try:  # YAML refuses more than the scripts do, as a case that checks nothing
            load_yaml(text, path.with_suffix(".yaml"))
        except CaseError as error:
            raise NotSupported(f"as YAML this would be an error: {error.message}", case.where) from None
    if len(text) > MAX_TEXT:
        raise NotSupported(f"the converted case would be larger than {MAX_TEXT >> 20} MiB", case.where)
    return text
