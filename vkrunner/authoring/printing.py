"""`run --print`: shows resources as they are after a case's last step, and saves images as pictures."""

import io
import os
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from spvasm.errors import suggestion
from vkrunner.data.values import Bytes
from vkrunner.errors import CaseError, SetupError
from vkrunner.execute import Executor
from vkrunner.files import write_output
from vkrunner.model.case import Case
from vkrunner.model.outcome import Outcome, Status
from vkrunner.model.resources import Shape
from vkrunner.model.steps import Capture, Expectation, each_step
from vkrunner.verify.pictures import picture
from vkrunner.verify.pixels import MAX_PICTURE

# In a picture's text, so that a later run knows which files it may replace.
_MARK = ("Software", "vkrunner run --print")


def run_and_print(executor: Executor, case: Case, names: Sequence[str], picture_stem: str) -> Outcome:
    """A picture's file is called `picture_stem`, then the image's name."""
    for name in names:
        if name not in case.resources:
            hint = suggestion(name, case.resources) or f"; the case has {', '.join(case.resources)[:300]}"
            raise CaseError(f"there is no resource '{name}' to print{hint}", case.where)
    prints = tuple(Capture(case.where, name, printed=True) for name in names)
    outcome = executor.run(replace(case, steps=case.steps + prints))
    notes = []
    for name in names:
        shape = case.resources[name].shape
        if shape and name in outcome.buffers:
            path = re.sub(r"[^\w.+-]", "_", f"{picture_stem}.{name}.png")
            notes.append(f"{name}: {_save_picture(path, shape, outcome.buffers[name])}")
    outcome = replace(outcome, log=(*outcome.log, *notes))
    is_checked = case.lenient or any(isinstance(step, Expectation) for step in each_step(case.steps))
    if outcome.status == Status.PASS and not is_checked:
        message = f"{case.where}: the case ran, but it expects nothing yet; --bless writes the expectations"
        return replace(outcome, status=Status.ERROR, message=message)
    return outcome


def _save_picture(path: str, shape: Shape, data: Bytes) -> str:
    """Says what became of it. Layers and slices lie one below the other."""
    from PIL import Image, PngImagePlugin

    if shape.texels > MAX_PICTURE:
        return "too large for a picture"
    if os.path.lexists(path) and not _is_our_picture(path):
        return f"no picture was saved, since {path} is another file's name"
    format = shape.format
    pixels = picture(format.decode(data[: shape.size]), format, format.channels)
    text, encoded = PngImagePlugin.PngInfo(), io.BytesIO()
    text.add_text(*_MARK)
    Image.fromarray(np.reshape(pixels, (-1, shape.extent[0], 4))).save(encoded, "PNG", pnginfo=text)
    try:
        write_output(path, encoded.getvalue())
    except SetupError as error:
        return error.message
    return f"saved as {path}"


def _is_our_picture(path: str) -> bool:
    from PIL import PngImagePlugin

    try:
        with PngImagePlugin.PngImageFile(path) as image:
            return bool(image.info.get(_MARK[0]) == _MARK[1])
    except (OSError, SyntaxError):
        return False
