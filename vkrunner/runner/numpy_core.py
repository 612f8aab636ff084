"""Imports NumPy's core, and the rest of NumPy only if it is used.

The rest is linear algebra, polynomials, file formats and so on. It takes half of NumPy's import, which is
a tenth of a small run. This changes the `numpy` module, so it is only for processes that are ours alone.
"""

import os
import sys
from contextlib import suppress
from importlib.util import find_spec, module_from_spec
from types import ModuleType


def import_numpy_core() -> None:
    # Its BLAS would start a thread for each core, and no case multiplies large matrices.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    if "numpy" in sys.modules:
        return
    # These only attach docstrings, which no worker shows.
    for name in ("numpy._core._add_newdocs", "numpy._core._add_newdocs_scalars"):
        sys.modules[name] = ModuleType(name)
    spec = find_spec("numpy")
    assert spec and spec.loader
    run_package = spec.loader.exec_module
    numpy = sys.modules["numpy"] = module_from_spec(spec)
    # The package's own code runs up to where it imports `numpy.lib`, which None forbids.
    sys.modules["numpy.lib"] = None  # type: ignore[assignment]
    with suppress(ModuleNotFoundError):
        run_package(numpy)
    del sys.modules["numpy.lib"]
    numpy._core.multiarray._set_madvise_hugepage(True)  # as the rest of that code would
    names = vars(numpy)
    # Without a path, importing one of its other modules asks for a missing name too.
    path = names.pop("__path__")

    def import_the_rest(missing: str) -> object:
        del names["__getattr__"]
        names["__path__"] = path
        run_package(numpy)
        return getattr(numpy, missing)

    names["__getattr__"] = import_the_rest
