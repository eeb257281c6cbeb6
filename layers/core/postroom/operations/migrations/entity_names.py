"""Reads step results in which an entity is named by its module's path. They last 15 days, for a redrive."""

from postroom.engine.entity import ENTITY_TYPES, type_name

# The shipped entities whose module has moved since. Any other's path is still its own.
MOVED = dict.fromkeys(("Passage", "Reading", "Fields"), "postroom.workflows.extraction.envelopes")


def accept_module_paths() -> None:
    """Lets each entity that is imported by now be found under the name that was stored for it."""
    for name, cls in list(ENTITY_TYPES.items()):
        moved = name.startswith("postroom:") and MOVED.get(cls.__name__)
        ENTITY_TYPES.setdefault(f"{moved}.{cls.__name__}" if moved else type_name(cls), cls)
