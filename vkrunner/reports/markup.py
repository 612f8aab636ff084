"""Any text, as XML."""

import re

# What XML 1.0 cannot hold, even as a reference.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_TEXT = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})
_ATTRIBUTE = str.maketrans({'"': "&quot;", "\n": "&#10;", "\t": "&#9;"})


def text(value: str) -> str:
    return _FORBIDDEN.sub("\ufffd", value).translate(_TEXT)


def element(tag: str, content: str = "", /, **attributes: object) -> str:
    """`content` is markup already."""
    pairs = "".join(f' {key}="{text(str(value)).translate(_ATTRIBUTE)}"' for key, value in attributes.items())
    return f"<{tag}{pairs}>{content}</{tag}>" if content else f"<{tag}{pairs}/>"
