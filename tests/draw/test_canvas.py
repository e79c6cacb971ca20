"""The canvas, and numbers that must fit a width."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from gridtui.draw.canvas import Canvas, RenderCache, compact
from gridtui.draw.look import Look

LOOK = Look()
PLAIN, BOLD = LOOK.style(), LOOK.style(bold=True)


def rows(canvas):
    return ["".join(segment.text for segment in canvas.line(y)) for y in range(canvas.height)]


@pytest.mark.parametrize(
    ("x", "y", "row"),
    [(1, 0, " abc "), (-2, 0, "c    "), (3, 0, "   ab"), (-9, 0, ""), (9, 0, ""), (0, -1, ""), (0, 1, "")],
)
def test_text_is_clipped_at_every_edge(x, y, row):
    canvas = Canvas(5, 1, LOOK)
    canvas.put(x, y, "abc", PLAIN)
    assert rows(canvas) == [row.ljust(5)]


def test_filling_and_pasting_are_clipped():
    canvas, patch = Canvas(4, 3, LOOK), Canvas(2, 2, LOOK)
    patch.fill(-5, -5, 99, 99, "#", PLAIN)
    canvas.paste(-1, -1, patch)
    canvas.paste(3, 1, patch)
    assert rows(canvas) == ["#   ", "   #", "   #"]


def test_the_part_above_a_row_draws_on_the_whole_but_no_lower():
    canvas = Canvas(2, 2, LOOK)
    canvas.above(1).fill(0, 0, 2, 2, "#", PLAIN)
    assert rows(canvas) == ["##", "  "]


@pytest.mark.parametrize(
    ("text", "row", "end"),
    [
        ("abcde", "abcde", 5),
        ("abcdef", "abcd…", 5),
        ("日本", "日本 ", 4),
        ("a日本語", "a日 …", 5),
        ("e\u0301", "e\u0301    ", 1),
    ],
)
def test_writing_counts_columns_and_not_characters(text, row, end):
    canvas = Canvas(5, 1, LOOK)
    assert canvas.write(0, 0, [(text, PLAIN)]) == end
    assert rows(canvas) == [row]


@pytest.mark.parametrize(
    ("spans", "row"),
    [
        (["one two three"], "one two…"),
        (["scores ", "-1234"], "scores…"),
        (["one, ", "tw", "entieth"], "one…"),
        (["exactly 10", " more"], "exactly…"),
        (["exactly 10", "  "], "exactly 10"),
        (["日本 語語語語"], "日本…"),
    ],
)
def test_writing_is_never_cut_in_the_middle_of_a_word_or_number(spans, row):
    canvas = Canvas(10, 1, LOOK)
    canvas.write(0, 0, [(text, PLAIN) for text in spans])
    assert rows(canvas)[0].rstrip() == row


def test_a_line_has_one_segment_for_each_run_of_a_style():
    canvas = Canvas(5, 1, LOOK)
    canvas.write(1, 0, [("a", BOLD), ("b", BOLD)])
    assert [(each.text, each.style) for each in canvas.line(0)] == [(" ", PLAIN), ("ab", BOLD), ("  ", PLAIN)]


@settings(max_examples=60)
@given(st.lists(st.text("a 日é\u0301🔎", max_size=6), max_size=4), st.integers(0, 12), st.integers(1, 10))
def test_whatever_is_written_a_row_keeps_its_width(texts, x, width):
    canvas = Canvas(width, 1, LOOK)
    canvas.write(x, 0, [(text, BOLD) for text in texts])
    assert cell_len(rows(canvas)[0]) == len(canvas.styles[0]) == width


def test_a_kept_drawing_is_made_again_only_for_a_new_subject_size_or_look():
    cache, counter = RenderCache(), iter(range(9))
    asked = [("a", 2, LOOK), ("a", 2, LOOK), ("b", 2, LOOK), ("b", 3, LOOK), ("b", 3, Look(dark=False))]
    made = [cache.drawn(0, what, Canvas(width, 1, look), lambda _: next(counter))[1] for what, width, look in asked]
    assert made == [0, 0, 1, 2, 3]


@pytest.mark.parametrize(
    ("value", "width", "text"),
    [
        (-0.0, 3, "0"), (100, 5, "100"), (-12.345, 5, "-12.3"), (-12.345, 3, "-12"), (0.125, 5, "0.125"),
        (0.125, 4, ".125"), (1.5e-5, 6, "1.5e-5"), (2e-5, 4, "2e-5"), (2e-5, 3, "~0"), (12_345, 5, "12345"),
        (12_345, 4, "12k"), (2_500_000, 4, "2.5M"), (999_999, 4, "1.0M"), (3e20, 5, "3e20"), (-100, 2, "-100"),
        (float("nan"), 5, "–"), (float("-inf"), 5, "–"),
    ],
)  # fmt: skip
def test_a_compact_number(value, width, text):
    assert compact(value, width) == text


@settings(max_examples=100)
@given(st.floats(0.01, 9e14), st.sampled_from([1, -1]), st.integers(5, 8))
def test_a_compact_number_fits_and_reads_back_as_nearly_the_same(size, sign, width):
    text = compact(sign * size, width)
    assert len(text) <= width
    assert float(text.translate(str.maketrans({"k": "e3", "M": "e6", "G": "e9", "T": "e12"}))) == pytest.approx(
        sign * size, rel=0.05
    )
