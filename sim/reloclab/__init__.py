"""Reinforcement learning with relocation.

`__init__.pyi` lists the public names. Each is imported when first used, so that the command line starts at once.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
