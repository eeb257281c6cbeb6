"""Which local stack is this folder's. It is the one in `.postroom`, or one that was started here with `--state`."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from postroom.errors import InvalidInput

USUAL_STATE = Path(".postroom")
DESCRIPTION = "stack.json"
_LINKS = USUAL_STATE / "started"


@contextmanager
def findable(state: Path) -> Iterator[None]:
    """Links `state` from `.postroom` during the block, so commands find it. Not if this folder is read-only."""
    state = state.resolve()
    link = _LINKS.absolute() / hashlib.sha256(bytes(state)).hexdigest()[:12]
    with ExitStack() as cleanup:
        if state != USUAL_STATE.resolve():
            with suppress(OSError):
                USUAL_STATE.mkdir(mode=0o700, exist_ok=True)
                _LINKS.mkdir(exist_ok=True)
                link.unlink(missing_ok=True)
                link.symlink_to(state)
                cleanup.callback(link.unlink, missing_ok=True)
        yield


def description_in(state: Path) -> Path:
    if not (state / DESCRIPTION).is_file() or _was_killed(state):
        raise InvalidInput(
            f"no stack is running from {state}; start it with `postroom local --state {state}`"
        )
    return state / DESCRIPTION


def description_here() -> Path | None:
    states = [USUAL_STATE, *(link.readlink() for link in sorted(_LINKS.glob("*")) if link.is_symlink())]
    running = [state for state in states if (state / DESCRIPTION).is_file() and not _was_killed(state)]
    if len(running) > 1 and running[0] != USUAL_STATE:
        raise InvalidInput(
            f"several stacks were started in this folder; set POSTROOM_STATE to one of "
            f"{', '.join(map(str, running))}"
        )
    return running[0] / DESCRIPTION if running else None


def _was_killed(state: Path) -> bool:
    """Whether the state's lock is free, which means that its stack is dead: a running one holds it."""
    import fcntl  # Windows has none, and no local stack either

    try:
        with (state / "lock").open("rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError:
        return False
    return True
