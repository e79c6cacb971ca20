import copy
import json
import pickle

import pytest

from gridtui import Quantity
from gridtui.text import count, interval, number, percent, setting, shell_command


def test_an_estimate_says_so_however_it_is_printed():
    for estimate in (made := Quantity(0.5, exact=False)), pickle.loads(pickle.dumps(made)), copy.deepcopy(made):
        printed = str(estimate), repr(estimate), f"{estimate:.1f}", number(estimate), count(estimate, "step")
        assert all(text.startswith("about 0.5") for text in printed)
        assert (percent(estimate), json.dumps(estimate)) == ("about 50%", "0.5")
    assert (str(Quantity(0.5)), number(Quantity(123456.7, exact=False))) == ("0.5", "about 123457")


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.99995, "0.99995"), (1.0, "1"), (123456789, "123456789"), (2 / 3, "0.667"), (0.99999**7, "0.9999")],
)
def test_a_setting_is_never_rounded_into_another(value, text):
    assert setting(value) == text


@pytest.mark.parametrize(("chance", "text"), [(0.98630137, "98.63%"), (0.9999991, "99.9999%"), (1 - 1e-15, "100%")])
def test_only_a_certainty_is_a_hundred_per_cent(chance, text):
    assert percent(chance) == text


@pytest.mark.parametrize(
    ("mean", "half_width", "text"),
    [(-39.472, 1.31, "-39.47 ± 1.3"), (1000.437, 0.02, "1000.44 ± 0.02"), (-7e-9, 2.5e-11, "-7e-09 ± 2.5e-11")],
)
def test_an_interval_follows_the_scale_of_its_numbers(mean, half_width, text):
    assert interval(mean, half_width) == text


@pytest.mark.parametrize(
    ("platform", "line"), [("linux", "play 'a b.txt' 'x&y' a,b"), ("win32", 'play "a b.txt" "x&y" "a,b"')]
)
def test_a_command_is_quoted_for_its_platform(platform, line, monkeypatch):
    monkeypatch.setattr("sys.platform", platform)
    assert shell_command(["play", "a b.txt", "x&y", "a,b"]) == line
