import re

import numpy as np
import pytest

import vkrunner

NAMES = {"i1": "char", "i2": "short", "i4": "int", "i8": "long"}
NAMES |= {f"u{code[1]}": f"u{name}" for code, name in NAMES.items()}
NAMES |= {"f2": "half", "f4": "float", "f8": "double"}


@pytest.fixture(scope="session")
def launch(driver):
    """Runs a kernel, and gives its buffers by argument number."""
    with vkrunner.Device(driver, jobs=1) as device:

        def run(source, *args, groups=1, block=1):
            try:
                return device.dispatch(opencl=source, args=args, groups=groups, block=block)
            except vkrunner.NotSupported as error:
                # Nothing but a 64-bit type may need a feature.
                if re.search(r"long|double", source) and "64" in str(error):
                    pytest.skip(str(error))
                raise

        yield run


@pytest.fixture(scope="session")
def evaluate(launch):
    """The values of expressions in x, y and z, one row for each, over arrays of those."""

    def run(expressions, result, *inputs):
        result, count = np.dtype(result), len(inputs[0])
        types = [NAMES[array.dtype.str[1:]] for array in inputs]
        parameters = "".join(f", global {type}* in{n}" for n, type in enumerate(types))
        body = "".join(f"{type} {'xyz'[n]} = in{n}[i];" for n, type in enumerate(types))
        body += "".join(f"\nout[{row * count} + i] = {text};" for row, text in enumerate(expressions))
        source = f"""kernel void k(global {NAMES[result.str[1:]]}* out{parameters}) {{
            int i = get_global_id(0), n; {types[0]} second; {body} }}"""
        return launch(source, vkrunner.Output((len(expressions), count), result), *inputs, groups=count)[0]

    return run
