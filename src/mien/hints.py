"""Types for the annotations of public calls, each imported only when it is first looked up.

A module that must start quickly writes `from mien import hints` and `photo: "hints.PhotoSource"`.
Unlike an import under `TYPE_CHECKING`, that also resolves in `typing.get_type_hints`.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub("mien", __file__)  # reads hints.pyi
