"""Styled characters to pixels. Recordings, plots of a solution and Gymnasium's frames all come from here."""

import os
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rich.cells import cell_len
from rich.style import Style
lazy from PIL import Image, ImageDraw, ImageFont

from gridtui.draw.canvas import Canvas
from gridtui.errors import InputError
from gridtui.files import write_text, writing
from gridtui.pictures.glyphs import ink_and_paper, rectangles
from gridtui.pictures.svg import as_svg

Pixels = NDArray[np.uint8]
"""By row, column and red, green, blue."""


@cache
def font_folder() -> Path:
    """Gives the folder of Matplotlib's fonts, without the time that importing it takes. Pillow comes with it."""
    spec = find_spec("matplotlib")
    if not spec or not spec.origin:
        raise InputError("Pictures need matplotlib. Install it with: pip install matplotlib")
    return Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf"


@cache
def _font(size: int, bold: bool) -> Any:
    folder = font_folder()
    return ImageFont.truetype(os.fspath(folder / f"DejaVuSansMono{'-Bold' * bold}.ttf"), size)


@lru_cache(maxsize=16384)
def _tile(char: str, style: Style, width: int) -> Pixels:
    font = _font(round(width * 1.66), bool(style.bold))
    (ink, paper), height = ink_and_paper(style), 2 * width
    pen = ImageDraw.Draw(image := Image.new("RGB", (width, height), paper))
    for left, top, right, bottom in rectangles(char):
        x, y = round(left * width), round(top * height)
        pen.rectangle((x, y, max(round(right * width) - 1, x), max(round(bottom * height) - 1, y)), ink)
    if not rectangles(char):  # the font has no wide characters, and half of one would be no better
        pen.text((0, 0), char if cell_len(char) < 2 else "?", ink, font)
    return np.asarray(image)


def pixels(canvas: Canvas, width: int = 10) -> Pixels:
    """Draws a canvas with characters that are `width` pixels wide, and twice that high."""
    rows = zip(canvas.chars, canvas.styles, strict=True)
    tiles = np.array([[_tile(*cell, width) for cell in zip(*row, strict=True)] for row in rows])
    return tiles.swapaxes(1, 2).reshape(canvas.height * 2 * width, canvas.width * width, 3)


def _image(canvas: Canvas, width: int) -> Image.Image:
    drawn = pixels(canvas, width)
    return Image.fromarray(drawn)


def save_still(canvas: Canvas, path: Path, width: int = 20) -> None:
    """Writes a canvas as a PNG, PDF or SVG file, by its name."""
    if path.suffix.lower() == ".svg":
        write_text(path, as_svg(canvas))
        return
    image = _image(canvas, width)
    with writing(path) as stream:
        image.save(stream, path.suffix[1:].upper(), resolution=200, quality=95)


def save_gif(frames: Iterable[tuple[Canvas, float]], path: Path, width: int = 10) -> None:
    """Writes canvases of one size, each with its seconds, as a GIF that loops."""
    film: Sequence[tuple[Canvas, float]] = list(frames)
    # One palette for all, or the colours would flicker and every frame would be stored whole.
    samples = np.vstack([pixels(canvas, width) for canvas, _ in film[:: len(film) // 8 + 1]])
    # The samples give the shades at the edges of letters, but would miss a colour that only flashes.
    styles = {style for canvas, _ in film for row in canvas.styles for style in row}
    colors = [list(bytes.fromhex(color[1:])) for style in styles for color in ink_and_paper(style)]
    samples = np.vstack([samples.reshape(-1, 3), np.array(sorted(colors), np.uint8)])
    palette = Image.fromarray(samples[None]).quantize(255, Image.Quantize.MAXCOVERAGE)
    first, *rest = (_image(canvas, width).quantize(palette=palette, dither=Image.Dither.NONE) for canvas, _ in film)
    with writing(path) as stream:
        durations = [round(1000 * seconds) for _, seconds in film]
        first.save(stream, "GIF", save_all=True, append_images=rest, duration=durations, loop=0, optimize=False)
