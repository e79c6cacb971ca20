"""The rules in docs/levels.md, one state at a time. It shares nothing with the engine but the parsed level."""

from collections import Counter
from itertools import product
from statistics import fmean
from typing import NamedTuple

STRAIGHT = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}
WAYS = STRAIGHT | {"up-right": (-1, 1), "down-right": (1, 1), "down-left": (1, -1), "up-left": (-1, -1), "stay": (0, 0)}


class State(NamedTuple):
    agent: tuple
    boxes: frozenset
    guards: tuple
    """Each one's character, cell and heading."""
    held: frozenset


def plus(cell, way):
    return cell[0] + way[0], cell[1] + way[1]


def sign(way):
    return tuple((axis > 0) - (axis < 0) for axis in way)


class Simulator:
    def __init__(self, level):
        self.level = level
        drawn = {(r, c): level.tiles[char] for r, row in enumerate(level.maps[0]) for c, char in enumerate(row)}
        self.ground = {
            cell: level.tiles[tile.under or "."] if tile.under or tile.effect in ("box", "guard") else tile
            for cell, tile in drawn.items()
        }
        self.starts = [cell for cell, tile in drawn.items() if tile.char in "Ss"]
        boxes = frozenset(cell for cell, tile in drawn.items() if tile.effect == "box")
        guards = tuple(
            (tile.char, cell, STRAIGHT.get(tile.walks)) for cell, tile in drawn.items() if tile.effect == "guard"
        )
        self.first = [State(cell, boxes, guards, frozenset()) for cell in self.starts]

    def tile(self, state, cell):
        return self.level.tiles["."] if cell in state.held else self.ground[cell]

    def is_wall(self, state, cell, way):
        if cell not in self.ground or cell in state.boxes:
            return True
        tile = self.tile(state, cell)
        if tile.char == "D":
            return not any(self.ground[each].opens == "D" for each in state.held) and not any(
                self.ground[each].effect == "plate" for each in state.boxes
            )
        return tile.char == "#" or (tile.one_way is not None and WAYS[tile.one_way] != way)

    def is_open(self, state, cell):
        return cell in self.ground and cell not in state.boxes and self.tile(state, cell).char in ".SPO"

    def outcomes(self, state, action):
        """Chances by next state and reward. An ending has no next state."""
        found, slip = Counter(), self.level.slip
        sides = [
            way for way in WAYS.values() if any(way) and sum(map(int.__mul__, way, WAYS[action], strict=True)) == 0
        ]
        slips = [(way, slip / 2) for way in sides] if action != "stay" else [((0, 0), slip)]
        for way, chance in [(WAYS[action], 1 - slip), *slips]:
            for share, *outcome in self.move(state, way) if chance else ():
                found[tuple(outcome)] += chance * share
        return found

    def move(self, state, way):
        origin, here = state.agent, self.tile(state, state.agent)
        way = (-way[0], -way[1]) if here.reverse else way
        guarded, ahead = {cell: char for char, cell, _ in reversed(state.guards)}, plus(origin, way)
        if way in STRAIGHT.values() and ahead in state.boxes:
            behind = plus(ahead, way)
            if self.is_open(state, behind) and behind not in guarded:
                state = state._replace(boxes=state.boxes - {ahead} | {behind})
        bumped = any(way) and self.is_wall(state, ahead, way)
        cell = origin if bumped else ahead
        if any(here.wind):
            cell = self.blown(state, origin, way, here.wind)
            bumped = cell == origin and plus(way, here.wind) != (0, 0)
        way = sign((cell[0] - origin[0], cell[1] - origin[1]))
        while any(way) and self.tile(state, cell).effect == "slide" and cell not in guarded:
            if self.is_wall(state, plus(cell, way), way):
                break
            cell = plus(cell, way)
        if cell in guarded:
            return [(1, None, fmean(self.level.tiles[guarded[cell]].reward))]

        tile, state = self.tile(state, cell), state._replace(agent=cell)
        reward = fmean((self.level.bump_reward if bumped else tile.reward) or self.level.step_reward)
        effect = "none" if bumped else tile.effect
        if effect == "end":
            return [(1, None, reward)]
        if effect == "collect":
            state = state._replace(held=state.held | {cell})
            if tile.finish and all(at in state.held for at, each in self.ground.items() if each.char == tile.char):
                return [(1, None, reward + tile.finish)]
        targets = {at for at, each in self.ground.items() if each.effect == "target"}
        if targets and targets <= state.boxes:
            return [(1, None, reward + 10)]
        landings = self.starts if effect == "restart" else [cell]
        return [
            (chance / len(landings), *outcome)
            for landing in landings
            for chance, *outcome in self.guards_move(state._replace(agent=landing), reward)
        ]

    def blown(self, state, cell, way, wind):
        rows, columns = self.level.shape

        def clipped(cell):
            return min(max(cell[0], 0), rows - 1), min(max(cell[1], 0), columns - 1)

        if not self.is_wall(state, clipped(plus(cell, way)), way):
            cell = plus(cell, way)
        if not self.is_wall(state, clipped(plus(cell, wind)), wind):
            cell = plus(cell, wind)
        return clipped(cell)

    def guards_move(self, state, reward):
        for choice in product(*(self.guard_moves(state, *guard) for guard in state.guards)):
            chance, guards = 1, tuple(guard for _, guard in choice)
            for share, _ in choice:
                chance *= share
            catchers = [char for char, cell, _ in guards if cell == state.agent]
            yield (chance, None, -50) if catchers else (chance, state._replace(guards=guards), reward)

    def guard_moves(self, state, char, cell, heading):
        tile = self.level.tiles[char]
        free = [plus(cell, way) for way in STRAIGHT.values() if self.is_open(state, plus(cell, way))]
        if tile.walks == "random":
            options = [(each, None) for each in free or [cell]]
        elif tile.walks == "chase":
            distance = self.distances(state)
            near = [each for each in free if each in distance and cell != state.agent]
            options = [(min(near, key=distance.get, default=cell), None)]
        elif plus(cell, heading) in free:
            options = [(plus(cell, heading), heading)]
        else:
            back = -heading[0], -heading[1]
            options = [(plus(cell, back) if plus(cell, back) in free else cell, back)]
        rests = tile.slip or 0
        moves = [((1 - rests) / len(options), (char, *option)) for option in options]
        return moves + [(rests, (char, cell, heading))] * (rests > 0)

    def distances(self, state):
        queue = [state.agent] * self.is_open(state, state.agent)
        distance = dict.fromkeys(queue, 0)
        for cell in queue:
            for way in STRAIGHT.values():
                if (each := plus(cell, way)) not in distance and self.is_open(state, each):
                    distance[each] = distance[cell] + 1
                    queue.append(each)
        return distance
