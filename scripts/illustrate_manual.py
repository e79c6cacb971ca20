"""Photograph the real app for docs/first-lesson.md. Needs the `plot` extra."""

import asyncio

from filming import IMAGES, filming

from gridtui.draw.canvas import Canvas
from gridtui.pictures.raster import save_still

MARGIN = 22
LEFT = {"Episode": "the status line", "@": "the agent", "S": "the start", "Q at": "its four Q-values"}
LEFT |= {"TD error": "the last update"}
RIGHT = {"That move": "what just happened", "↓": "the greedy action", "-0.36": "and its Q-value", "★": "the goal"}
RIGHT |= {"Return per": "the chart", "Quit": "the keys"}


def labelled(screen):
    """Puts each label in a margin, beside the first row in which its text stands by itself."""
    rows = [f" {''.join(row).replace('▄', ' ')} " for row in screen.chars]
    page = Canvas(screen.width + 2 * MARGIN, screen.height, screen.look)
    style = screen.look.style(screen.look.palette.glow, bold=True)
    blank = page.styles[0][0].bgcolor
    page.paste(MARGIN, 0, screen)
    for text, label in (LEFT | RIGHT).items():
        y = next(y for y, row in enumerate(rows) if f" {text} " in row)
        inked = [
            MARGIN + x for x, each in enumerate(screen.styles[y]) if screen.chars[y][x] != " " or each.bgcolor != blank
        ]
        x = inked[0] - len(label) - 3 if text in LEFT else inked[-1] + 2
        page.write(x, y, [(f"{label} ▶" if text in LEFT else f"◀ {label}", style)])
    return page


async def illustrate():
    async with filming("cliff", (104, 30)) as camera:
        camera.do(lambda session: session.advance(10**9, episodes=3))
        await camera.pilot.press(*"nnnn")
        save_still(labelled(await camera.photograph()), IMAGES / "screen.png", width=12)
    async with filming("cliff", (120, 30)) as camera:
        camera.do(lambda session: session.advance(10**9, episodes=500))
        await camera.pilot.press("o")
        save_still(await camera.photograph(), IMAGES / "answer-key.png", width=12)
        await camera.pilot.press("o", "c")
        camera.do(lambda session: session.advance(10**9, episodes=500))
        save_still(await camera.photograph(), IMAGES / "race.png", width=12)


if __name__ == "__main__":
    asyncio.run(illustrate())
