"""Image analysis by orthogonal moments, with Jupyter widgets to explore them.

Public names load on first use, so importing the package costs nothing.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
