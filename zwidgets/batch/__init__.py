"""Tables with a row per object, from label images and from many files.

Names load on first use, so reading a table does not wait for the measuring code.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
