"""Design the reward: place a few tiles so that the agent does what you want."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from gridtui.errors import InputError
from gridtui.experiments.batch import Signals
from gridtui.lessons.film import Shot
from gridtui.lessons.kinds.tried import Tried, bare
from gridtui.lessons.lesson import Lesson
from gridtui.lessons.task import Role, Verdict, Words
from gridtui.world.level import DIRECTIONS, Cell, Level


class Design(Tried):
    """The player moves a cursor, and puts the lesson's tiles on plain floor."""

    input = "place"

    def __init__(self, lesson: Lesson, signals: Signals) -> None:
        super().__init__(lesson, signals)
        self._placed: dict[Cell, str] = {}
        rows, columns = lesson.level.shape
        cells = [(row, column) for row in range(rows) for column in range(columns)]
        self._floor = [
            cell for cell in cells if all(each[cell[0]][cell[1]] == lesson.level.floor for each in lesson.level.maps)
        ]
        self._cursor = (self._floor or cells)[0]

    def _level(self) -> Level:
        level = self.lesson.level
        maps = tuple(
            tuple(tuple(self._placed.get((y, x), char) for x, char in enumerate(row)) for y, row in enumerate(rows))
            for rows in level.maps
        )
        return replace(level, maps=maps)

    def _left(self) -> Counter[str]:
        return Counter(self.lesson.place) - Counter(self._placed.values())

    def shot(self) -> Shot:
        cursor = self._cursor[0] * self.lesson.level.shape[1] + self._cursor[1]
        (pane,) = bare(self._level()).panes
        return Shot((pane._replace(scene=replace(pane.scene, cursor=cursor)),))

    def prompt(self) -> Sequence[Words]:
        lines: list[list[tuple[str, Role]]] = []
        for char in self.lesson.place:
            tile = self.lesson.level.tiles[char]
            left = f"{self._left()[char]} of {self.lesson.place[char]} left"
            lines.append([(f"{tile.name} ", "bold"), (f"({tile.describe()}): ", "muted"), (left, "plain")])
        return lines

    def move(self, direction: str) -> None:
        (row, column), (down, right), (rows, columns) = self._cursor, DIRECTIONS[direction], self.lesson.level.shape
        self._cursor = min(max(row + down, 0), rows - 1), min(max(column + right, 0), columns - 1)
        self.film, self.note = (), ""

    def click(self, cell: Cell | None) -> None:
        """Put the next kind of tile that is left on a cell, and after the last kind put the floor back."""
        self.restart()
        self._cursor = cell = cell or self._cursor
        if cell not in self._floor:
            self.note = "Tiles go on plain floor only."
            return
        kinds, here = list(self.lesson.place), self._placed.pop(cell, None)
        if following := [char for char in kinds[kinds.index(here) + 1 if here else 0 :] if self._left()[char]]:
            self._placed[cell] = following[0]
        elif not here:
            self.note = "There is none left. Press space on one that you placed to pick it up."

    def submit(self) -> None:
        try:
            self.judge(self._level())
        except InputError as error:  # each coin doubles the states
            self.verdict, self.film = Verdict(False, str(error)), ()

    def play_solution(self) -> None:
        for char, cells in self.lesson.solution.items():
            for cell in cells:
                for _ in self.lesson.place:
                    if self._placed.get(cell) != char and cell in self._floor:
                        self.click(cell)
        self.submit()

    def answer(self) -> str:
        tiles = self.lesson.level.tiles
        parts = [
            f"a {tiles[char].name} in row {row + 1}, column {column + 1}"
            for char, cells in self.lesson.solution.items()
            for row, column in cells
        ]
        return f"Counting from the top left, put {'; '.join(parts)}."
