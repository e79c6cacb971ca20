"""Best scores, the stars of lessons and the chosen theme, in the platform's data folder.

SQLite makes them safe from crashes and from a second copy of the app. Where nothing can be written,
they last until the app is closed.
"""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_data_path

VERSION = 2
"""Version 2 added the table of lessons. An older file gains it when it is next written to."""
_TABLES = f"""
    CREATE TABLE IF NOT EXISTS scores (level TEXT PRIMARY KEY, best REAL NOT NULL, stars INTEGER NOT NULL);
    CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS lessons (name TEXT PRIMARY KEY, stars INTEGER NOT NULL);
    PRAGMA user_version = {VERSION};
"""
_RECORD = """
    INSERT INTO scores VALUES (?, ?, ?)
    ON CONFLICT (level) DO UPDATE
    SET best = CASE stars WHEN 0 THEN excluded.best ELSE max(best, excluded.best) END,
        stars = max(stars, excluded.stars)
"""
_RECORD_LESSON = "INSERT INTO lessons VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET stars = max(stars, excluded.stars)"


class Score(NamedTuple):
    """A score is a player's best return and most stars on one level."""

    best: float
    stars: int
    """0 in a file that holds the return of a failed episode. Any success replaces that."""


class Store:
    """The store reads and writes the database, and never raises an error of its own."""

    def __init__(self) -> None:
        self.path = Path(os.environ.get("GRIDTUI_DATA") or user_data_path("gridtui", appauthor=False), "scores.db")
        self._own: dict[str, Score] = {}
        self._own_lessons: dict[str, int] = {}

    def scores(self) -> dict[str, Score]:
        """Gives the best scores, by the level's fingerprint."""
        rows = self._read("SELECT level, best, stars FROM scores WHERE typeof(best) = 'real' AND stars IN (0, 1, 2, 3)")
        scores = {level: Score(best, stars) for level, best, stars in rows}
        return scores | {level: _better(score, scores.get(level)) for level, score in list(self._own.items())}

    def record(self, level: str, score: Score) -> bool:
        """Keep a score if it is a new best, and say whether it could be written down."""
        self._own[level] = _better(score, self._own.get(level))
        return self._write(_RECORD, level, *score)

    def lesson_stars(self) -> dict[str, int]:
        """Gives the most stars that each lesson has been won with, by its name."""
        stars = dict(self._read("SELECT name, stars FROM lessons WHERE stars IN (1, 2, 3)"))
        return stars | {name: max(own, stars.get(name, 0)) for name, own in list(self._own_lessons.items())}

    def record_lesson(self, name: str, stars: int) -> bool:
        """Keep a lesson's stars if they are its most yet, and say whether they could be written down."""
        self._own_lessons[name] = max(stars, self._own_lessons.get(name, 0))
        return self._write(_RECORD_LESSON, name, stars)

    def setting(self, name: str) -> str | None:
        """Gives a setting, if it has been stored."""
        return next((str(value) for (value,) in self._read("SELECT value FROM settings WHERE name = ?", name)), None)

    def remember(self, name: str, value: str) -> None:
        """Store a setting."""
        self._write("INSERT OR REPLACE INTO settings VALUES (?, ?)", name, value)

    def _read(self, query: str, *values: object) -> list[Any]:
        if os.path.exists(self.path):
            with suppress(sqlite3.Error, UnicodeError), closing(sqlite3.connect(self.path, timeout=1)) as database:
                return database.execute(query, values).fetchall()
        return []

    def _write(self, statement: str, *values: object) -> bool:
        for _ in range(2):
            try:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                with closing(sqlite3.connect(self.path, timeout=3)) as database, database:
                    if database.execute("PRAGMA user_version").fetchone()[0] < VERSION:
                        database.executescript(_TABLES)
                    database.execute(statement, values)
                return True
            except (OSError, sqlite3.Error, UnicodeError) as error:
                if getattr(error, "sqlite_errorcode", 0) & 255 not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                    break
                with suppress(OSError):  # kept, in case something can be rescued from it
                    self.path.replace(self.path.with_suffix(f".damaged-{os.urandom(3).hex()}"))
        return False


def _better(score: Score, other: Score | None) -> Score:
    return Score(max(score.best, other.best), max(score.stars, other.stars)) if other and other.stars else score
