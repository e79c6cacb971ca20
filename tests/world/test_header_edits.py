import tomllib

import pytest

from gridtui.world.header_edits import changed_header

HEADERS = [
    "# note",
    'tiles.I = {effect = "slide"}  # note\nslip = 0.1\ntiles.J = {name = "#"}',
    'tiles.I.effect = "slide"  # note\nagent.alpha = 0.5',
    'tiles = {I = {effect = "slide"}}  # note',
    '[tiles.I]  # note\neffect = "slide"\n[agent]\nalpha = 0.5\n[tiles.J]\nreward = 1',
]


@pytest.mark.parametrize("header", HEADERS)
def test_changes_land_in_their_place_and_comments_stay_in_any_layout(header):
    changes = {("tiles", "*"): {"effect": "box"}, ("tiles", "I", "reward"): 2, ("agent", "n"): 3, ("moves",): 8}
    text = changed_header(header, changes | {("tiles", "I", "effect"): None, ("tiles", "K", "name"): None})
    table = tomllib.loads(text)
    assert (table["tiles"]["*"], table["tiles"]["I"]) == ({"effect": "box"}, {"reward": 2})
    assert (table["agent"]["n"], table["moves"], "K" in table["tiles"]) == (3, 8, False)
    assert text.count("# note") == 1
