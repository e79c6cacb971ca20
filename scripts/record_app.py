"""Record the real app as docs/images/gridtui.gif. Needs the `plot` extra."""

import asyncio
from functools import partial

from filming import IMAGES, filming

import gridtui
from gridtui.pictures.raster import save_gif
from gridtui.planning.route import find_route, first_choices

SIZE, PUZZLE = (120, 34), "doorstop"


def best_moves(level):
    solution = gridtui.solve(level)
    route = find_route(solution.mdp, first_choices(solution.state_policy), solution.mdp.starts[0])
    return [solution.world.actions[leg.action] for leg in route.legs]


async def a_game():
    async with filming(PUZZLE, SIZE, manual=True) as camera:
        film = [(await camera.photograph(), 1.2)]
        for move in best_moves(PUZZLE):
            await camera.pilot.press(move)
            film.append((await camera.photograph(), 0.2))
        return [*film, (await camera.photograph(), 2)]


def advance(session, steps):
    """The film sets the pace, and not the clock."""
    session.advance(steps)
    session.pace.running, session.pace.full, session.pace.auto = True, steps > 1, None
    session.pace.hold(3600)


async def the_learning():
    async with filming("cliff", SIZE) as camera:
        film = []

        async def scene(frames, steps, seconds):
            for _ in range(frames):
                camera.do(partial(advance, steps=steps))
                film.append((await camera.photograph(), seconds))

        await scene(12, 1, 0.22)
        await scene(24, 420, 0.11)
        await scene(14, 1, 0.22)
        await camera.pilot.press("c")
        await scene(24, 520, 0.11)
        await scene(16, 1, 0.22)
        return film


if __name__ == "__main__":
    save_gif(asyncio.run(a_game()) + asyncio.run(the_learning()), IMAGES / "gridtui.gif", width=9)
