"""What a backup or a restore has to remember, kept on disk so that memory does not grow with the stack."""

import sqlite3
from collections.abc import Iterator


class Notes:
    def __init__(self) -> None:
        self._db = sqlite3.connect("")  # a temporary file
        self._db.execute("CREATE TABLE notes (topic, name, value, PRIMARY KEY (topic, name))")

    def set(self, topic: str, name: str, value: str = "") -> None:
        self._db.execute("REPLACE INTO notes VALUES (?, ?, ?)", (topic, name, value))

    def get(self, topic: str, name: str) -> str | None:
        found = self._db.execute(
            "SELECT value FROM notes WHERE topic = ? AND name = ?", (topic, name)
        ).fetchone()
        return str(found[0]) if found else None

    def each(self, topic: str) -> Iterator[tuple[str, str]]:
        """The topic's names and values, in the order of the names."""
        return self._db.execute("SELECT name, value FROM notes WHERE topic = ? ORDER BY name", (topic,))
