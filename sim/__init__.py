"""A laboratory for causal learning. Each command is also a function here, of the same name."""

import lazy_loader

__version__ = "0.1.0"

# The names are in __init__.pyi, and load on first use, so that `--help` need not wait for numpy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
