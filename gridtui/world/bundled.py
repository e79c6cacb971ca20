"""Where the levels that come with gridtui are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel has the levels inside the package; a checkout has them beside it.
FOLDER = _PACKAGE / "levels" if (_PACKAGE / "levels").is_dir() else _PACKAGE.parent / "levels"


def bundled() -> dict[str, Path]:
    """Gives the file of each bundled level, by name, in alphabetical order."""
    return {path.stem: path for path in sorted(FOLDER.glob("*.txt"), key=lambda path: path.stem)}


def is_bundled(path: Path) -> bool:
    """Says whether a file is in the folder of bundled levels."""
    return path.resolve().parent == FOLDER
