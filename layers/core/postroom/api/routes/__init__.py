"""The routes, a module for each topic. A route converts; the rules are in the rooms below it."""

from importlib import import_module
from pkgutil import iter_modules

for _module in iter_modules(__path__):  # importing a module declares its routes
    import_module(f"{__name__}.{_module.name}")
