"""Presets, legends and pasted rows."""

from pathlib import Path

import pytest

import gridtui
from gridtui.gym import LevelEnv
from gridtui.session.level_list import own_paths
from gridtui.world.format.legend import read_legend, write_legend
from gridtui.world.format.writer import write
from gridtui.world.level_file import LevelFile

from helpers import command, level_of, written

LAKE = "SFH|FFF|HFG"
PUZZLE = "  ####|###  #|#.$ @#|######"


def parsed(text, **how):
    return gridtui.parse(text.replace("|", "\n"), **how)


@pytest.mark.parametrize(
    "text",
    [
        '["SFH", "FFF", "HFG"]',
        "desc = ['SFH', 'FFF', 'HFG']",
        "desc=[|    'SFH',  # the top|    'FFF',||    'HFG',|]",
        '"3x3": ["SFH", "FFF", "HFG"],',
        '"SFH",|"FFF",|"HFG"',
        '"SFH"|"FFF"|"HFG"',
        '"SFH", "FFF", "HFG"',
        '("SFH", "FFF", "HFG")',
        "[['S', 'F', 'H'], ['F', 'F', 'F'], ['H', 'F', 'G']]",
        "[[b'S' b'F' b'H']| [b'F' b'F' b'F']| [b'H' b'F' b'G']]",
        'lake = np.array([["S", "F", "H"],|["F", "F", "F"],|["H", "F", "G"]], dtype=str)',
        'LAKE = """|SFH|FFF|HFG|"""',
        '```python|["SFH", "FFF", "HFG"]|```',
        'rules = "frozenlake"|---|desc = ["SFH", "FFF", "HFG"]',
        '"S","F","H"|"F","F","F"|"H","F","G"',
    ],
)
def test_rows_pasted_from_python_load(text):
    assert parsed(text) == parsed(LAKE)


def test_a_fault_in_pasted_rows_has_its_own_place():
    with pytest.raises(gridtui.LevelError, match=":1:18: Unknown tile '\\?'"):
        parsed('desc = ["S..", ".?G"]')


def test_a_setting_is_not_a_pasted_row():
    with pytest.raises(gridtui.LevelError, match="Nothing separates"):
        parsed("changes_at = [5]")


def test_berkeleys_own_lists_load():
    assert parsed("grid = [[' ', ' ', +1], ['S', '#', -1]]", rules="berkeley").maps == (
        ((".", ".", "+1"), ("S", "#", "-1")),
    )


@pytest.mark.parametrize(("text", "rules"), [("3|S|-15", "berkeley"), ("_|S|-15", None), ("2.5|S|10", "berkeley")])
def test_one_column_of_exits_is_one_cell_a_row(text, rules):
    level = parsed(text, rules=rules)
    assert level.maps == (tuple((cell,) for cell in text.split("|")),)
    assert gridtui.parse(write(level)) == level


@pytest.mark.parametrize("text", ["S,0,1|1,0,2", "0,0|1,0", "S -1|-9 30", "S . 4|. # -4", "3|S|-15"])
def test_numbers_are_not_taken_for_exits_without_an_underscore(text):
    with pytest.raises(gridtui.LevelError) as caught:
        parsed(text)
    (problem,) = caught.value.problems
    assert "--rules berkeley" in problem.fix
    assert "--legend" in problem.fix
    if "S" in text:
        assert parsed(text, rules="berkeley").rules == "berkeley"


@pytest.mark.parametrize(
    "text",
    [
        PUZZLE,
        f"; 1, the first||{PUZZLE}|Title: First|Author: Anon|",
        PUZZLE.replace(" ", "_"),
        "    " + PUZZLE.replace("|", "  |    "),
    ],
)
def test_sokoban_as_it_is_published(text):
    level = parsed(text)
    assert level == parsed("__####|###__#|#.$_@#|######", rules="sokoban")
    assert gridtui.solve(level).start_value == -2 + 10


@pytest.mark.parametrize(
    ("text", "rules", "value"),
    [
        ("####|#@ ###|#-$ .#|######", "sokoban", -3 + 10),
        ("#####|#   #|#+$ #|#*###|###", "sokoban", -5 + 10),
        ("%%%%%%|%P o.%|%%%%%%", "pacman", -2 + 9 + 500),
        ("%%%%%%%|%.P.%G%|%%%%%%%", "pacman", 9 - 1 + 9 + 500),
        ("%%%%%|%PG.%|%%%%%", "pacman", -500),
    ],
)
def test_a_preset_pays_as_worked_by_hand_and_survives_writing(text, rules, value):
    level = parsed(text)
    assert (level.rules, gridtui.solve(level).start_value) == (rules, value)
    assert gridtui.parse(write(level)) == level


@pytest.mark.parametrize("text", ["#S$.#", "#S $.#|######", "S..G"])
def test_a_map_of_built_in_tiles_gets_no_preset(text):
    assert parsed(text).rules is None


def test_a_layout_opens_by_its_path_and_is_offered():
    assert gridtui.load(written("tiny.lay", "%%%%|%P.%|%%%%")).rules == "pacman"
    assert own_paths() == [Path("tiny.lay")]


@pytest.mark.parametrize(
    ("text", "legend", "same"),
    [
        ("P01|102", "1=wall,0=floor,P=start,2=goal", "S.#|#.G"),
        ("P,0,1|1,0,2", " 1 = Wall, 0=floor, P=start, 2=goal, ", "S.#|#.G"),
        ("9 0 -1|-1 0 10", "-1=wall,0=floor,9=start,10=goal", "S.#|#.G"),
        ("[[9. 0. 1.]| [1. 0. 2.]]", {1: "wall", 0: "floor", 9: "start", 2: "goal"}, "S.#|#.G"),
        ("9.000e+00 0.000e+00 2.000e+00", "0=floor,9=start,2=goal", "S.G"),
        ("10|20|30", "10=start,20=floor,30=goal", "S|.|G"),
        ("me . rock|rock . G", "me=start,rock=wall", "S.#|#.G"),
        ("S,=|=,G", ",=floor,==wall", "S.#|#.G"),
        ("S,;|;,G", "comma=floor,;=wall", "S.#|#.G"),
        ("S . G", "space=hole", "SH.HG"),
        ("S . G", ".=wall, =coin", "S$#$G"),
        ("S .G", ".=wall", "S.#G"),
        ("#.S|s.G", "S=wall,#=start", "S.#|#.G"),
        ("S123G", "1=snake pit,2=wind-up,3=pit", "SX^XG"),
        ("XXXX|XSGX|XXXX", "X=wall", "####|#SG#|####"),
        ("S1G", "1=wall,7=hole", "S#G"),
    ],
)
def test_a_legend_gives_the_level_of_the_tiles_it_names(text, legend, same):
    assert parsed(text, legend=legend) == parsed(same)
    assert read_legend(write_legend(read_legend(legend))) == read_legend(legend)


def test_a_legend_names_the_tiles_of_the_preset_and_the_settings():
    assert parsed("S01|002", rules="frozenlake", legend="0=ice,1=hole,2=goal") == parsed("SFH|FFG")
    assert parsed("#pb0x#", rules="sokoban", legend="p=start,b=box,0=floor,x=target").maps == ((tuple("#S$_.#"),),)
    assert parsed("S 1 5", rules="berkeley", legend="1=wall").maps == ((("S", "#", "5"),),)
    assert parsed("tiles.L.name = 'Hot lava'|---|S1G", legend="1=hot lava").maps == ((("S", "L", "G"),),)


@pytest.mark.parametrize(
    ("legend", "message"),
    [
        ("1=wal", "Did you mean 'wall'"),
        ("1=NAME", "Use one of: floor, wall"),
        ("1", "CELL=NAME"),
        ("1=", "CELL=NAME"),
        ("1:wall", "CELL=NAME"),
        ("1=wall 0=floor", "CELL=NAME"),
        ("0,1=wall", "CELL=NAME"),
        ("1=wall,1=hole", "two meanings"),
    ],
)
def test_a_bad_legend_gets_a_message(legend, message):
    done = command("check", written("map.txt", "S1G"), "--legend", legend)
    assert done.status == 2
    assert message in done.err


def test_a_legend_of_the_wrong_type_gets_a_message():
    with pytest.raises(gridtui.InputError, match="text or a dict"):
        parsed("S.G", legend=["1=wall"])


def test_everything_that_takes_rules_takes_a_legend():
    legend = "1=wall,0=floor,P=start,2=goal"
    given = f"{written('maze.csv', 'P,0,1|1,0,2')} --legend {legend}"
    assert command(f"solve {given} --json").json["start_value"] == -3
    assert command(f"check {given} --json").json["results"][0]["optimal_return"] == -3
    assert command(f"train {given} --episodes 3 --save a.run").status == 0
    assert gridtui.load_run("a.run").world.level == gridtui.load("maze.csv", legend=legend)
    assert all("needs a terminal" in command(f"{name} {given}").err for name in ("play", "edit"))
    assert LevelEnv("maze.csv", legend=legend).level.maps == parsed("S.#|#.G").maps


@pytest.mark.parametrize(
    ("text", "rules", "legend"),
    [
        ("#.S|S.G", None, "S=wall,#=start"),
        ("1111|1SG1|1111", None, "1=snake pit"),
        ("# mine|rules = 'maze'|---|S0G", "frozenlake", "0=hole"),
    ],
)
def test_a_saved_level_needs_its_legend_no_longer(text, rules, legend):
    file = LevelFile.open(Path(written("map.txt", text)), rules, read_legend(legend))
    level = file.playable()
    file.save()
    assert gridtui.load("map.txt") == level
    assert LevelFile.open(file.path, file.rules, file.legend).level == level


def test_a_preset_does_not_change_a_level_with_settings():
    assert level_of("[tiles.P]|effect = 'start'|---|P .G").maps == ((tuple("P..G"),),)
