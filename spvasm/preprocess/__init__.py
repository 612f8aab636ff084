"""The C preprocessor that TGSI and OpenCL C share: text in, text out, and a map back to the source."""

from spvasm.preprocess.entry import preprocess, split_define
from spvasm.preprocess.source import Place, Preprocessed

__all__ = ["Place", "Preprocessed", "preprocess", "split_define"]
