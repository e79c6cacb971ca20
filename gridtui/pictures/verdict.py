"""A verdict as HTML, for Jupyter."""

from html import escape
from typing import Any

from gridtui.usercode.grading.verdict import Verdict

_COLORS = {"pass": "#1a7f37", "fail": "#cf222e"}
_TILES = {"#": "#57606a", "G": "#aceebb", "T": "#aceebb", "H": "#ffcecb", "C": "#ffcecb", "X": "#ffcecb"}


def as_html(verdict: Verdict) -> str:
    """Gives the verdict with its board and its numbers."""
    color = _COLORS.get(verdict.status, "#9a6700")
    message, _, code = verdict.message.partition("\n")
    parts = [
        f'<p><b style="color:{color}">{verdict.status.upper()}</b> {escape(verdict.headline)}</p>',
        message and f"<p>{escape(message)}</p>",
        code and f"<pre>{escape(code.strip(chr(10)))}</pre>",
        verdict.board and _board(verdict.board),
        verdict.numbers and f"<pre>{escape(chr(10).join(verdict.numbers))}</pre>",
        verdict.mistake and f"<p><b>Likely mistake:</b> {escape(verdict.mistake)}</p>",
        verdict.remark and f'<p style="white-space:pre-wrap">{escape(verdict.remark)}</p>',
    ]
    # Without those classes, Jupyter would take what stands between two dollar signs for mathematics.
    style = f"border-left:4px solid {color};padding:4px 12px;display:grid;gap:8px"
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{"".join(map(str, filter(None, parts)))}</div>'


def _board(board: dict[str, Any]) -> str:
    width = len(board["rows"][0])
    marks = {board["next_state"]: ("({})", "dashed"), board["state"]: ("[{}]", "solid")}

    def cell(state: int, char: str) -> str:
        label, line = marks.get(state, ("", ""))
        border = f"2px {line} #0969da" if line else "1px solid #d0d7de"
        text = label.format(state) or char.strip(".#")
        return f'<span style="background:{_TILES.get(char, "#f6f8fa")};border:{border}">{escape(text)}</span>'

    cells = "".join(cell(state, char) for state, char in enumerate("".join(board["rows"])))
    grid = f"display:grid;grid-template-columns:repeat({width},38px);grid-auto-rows:32px;font:12px/28px monospace"
    return f'<div style="{grid};text-align:center;color:#1f2328">{cells}</div><p>{escape(board["caption"])}</p>'
