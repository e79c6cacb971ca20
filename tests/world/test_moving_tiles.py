"""Ice, boxes, plates, targets and guards."""

import json
import pickle
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from simulator import Simulator

import gridtui
from gridtui.agents.catalogue import ALGORITHMS
from gridtui.planning.graph import reachable_states
from gridtui.world import search
from gridtui.world.build import build
from gridtui.world.format.writer import write
from gridtui.world.mdp import is_terminal, outcomes
from gridtui.world.numbering import Numbering

from helpers import MOVING, level_of, run_of, table


@pytest.mark.parametrize(
    ("rows", "value"),
    [
        ("SIIIG", -1),
        ("SIIH|...G", -4),
        ("SB.O", 8),
        ("SBP|#D#|#G#", -3),
        ("S...G|##.##|##E##", -6),
        ("S...G|##.##|##R##", -32),
        ("SBB.O|G####", -1),  # two boxes in a row do not move
        ("SIB.|###G", None),  # nor does one that is slid into
        ("SXX.G|Z####", -22),  # a chaser cannot follow over snake pits
        ("SB.G|....", -5),  # a goal is not open ground, so the box stops short of it and is walked round
    ],
)
def test_values_worked_by_hand(rows, value):
    assert gridtui.solve(level_of(MOVING + rows)).start_value == (value and pytest.approx(value))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("moves = 2|tiles.r.reverse = true|---|Sr.G", -3),
        ("tiles.o.one_way = 'left'|---|SoG|...", -4),
        ("tiles.o.one_way = 'right'|---|SoG|...", -2),
        ("tiles.P.effect = 'start'|---|P..G", -3),
        ("tiles.'$'.finish = 20|---|$.S$", 28),
        ("tiles.'$' = {effect = 'box'}|tiles.O = {effect = 'target', finish = 3}|---|S$O", 2),  # it is no coin now
        ("tiles.B = {effect = 'box', reward = -7}|---|SB.|#G#", -8),
        ("tiles.B = {effect = 'box', under = 'G'}|---|SB.", -1),
        ("tiles.E = {effect = 'guard', walks = 'left', reward = 9}|---|S..E", 8),  # a guard worth meeting
        ("tiles.E = {effect = 'guard', walks = 'up', slip = 1}|---|S.G|#E#", -2),
    ],
)
def test_the_other_settings(text, value):
    assert gridtui.solve(level_of(text)).start_value == value


def test_two_moves_are_right_and_left_and_can_slip_sideways():
    level = level_of("moves = 2|slip = 0.5|---|SG")
    assert level.actions == ("right", "left")
    assert gridtui.solve(level).start_value == -2


@st.composite
def moving_levels(draw):
    rows, columns = draw(st.integers(1, 4)), draw(st.integers(4, 5))
    cells = [draw(st.sampled_from(".........##IIIGHCXDPO>or")) for _ in range(rows * columns)]
    things = ["S", *draw(st.lists(st.sampled_from("BBbEERZZsSK$"), min_size=1, max_size=3))]
    for place, char in zip(draw(st.permutations(range(len(cells)))), things, strict=False):
        cells[place] = char
    choices = {"moves": (4, 4, 8, 2), "stay": (False, True), "slip": (0, 0, 0.2), "bump_reward": (-1, -3)}
    lines = [f"{key} = {json.dumps(draw(st.sampled_from(values)))}" for key, values in choices.items()]
    rests, heading = draw(st.sampled_from([0, 0, 0.25])), draw(st.sampled_from(["up", "right", "down", "left"]))
    under = [draw(st.sampled_from(each)) for each in ("IOP$", "..I", "IO")]
    lines += [
        "tiles.I.effect = 'slide'",
        "tiles.B.effect = 'box'",
        f"tiles.b = {{effect = 'box', under = '{under[0]}'}}",
        "tiles.P = {effect = 'plate', opens = 'D'}",
        "tiles.O = {effect = 'target', finish = 10}",
        f"tiles.E = {{effect = 'guard', walks = '{heading}', reward = -50, under = '{under[1]}'}}",
        f"tiles.R = {{effect = 'guard', walks = 'random', reward = -50, slip = {rests}}}",
        f"tiles.Z = {{effect = 'guard', walks = 'chase', reward = -50, slip = {rests}}}",
        f"tiles.s = {{effect = 'start', under = '{under[2]}'}}",
        f"tiles.o.one_way = '{heading}'",
        "tiles.r.reverse = true",
        f"tiles.'$'.{draw(st.sampled_from(['finish = 20', 'reward = 5']))}",
        "tiles.X = {}",
    ]
    drawn = ["".join(cells[first : first + columns]) for first in range(0, len(cells), columns)]
    return gridtui.parse("\n".join([*lines, "---", *drawn]))


def as_simulated(world, state):
    """The agent's cell, and what stands or lies where. Guards that are alike may have swapped."""
    space, found = world.space, Counter()
    for mechanic, own in zip(space.mechanics, space.parts[space.configuration(state)], strict=True):
        if mechanic.effect == "collect":
            found.update(("held", cell) for bit, (cell, _) in enumerate(world.level.items) if own >> bit & 1)
        else:
            for tile, pose in zip(mechanic.tiles, mechanic.poses(own).tolist(), strict=True):
                heading = [(-1, 0), (0, 1), (1, 0), (0, -1)][pose & 3] if tile.char == "E" else None
                found[tile.char.upper(), space.place(pose >> 2), heading] += 1
    return space.place(state), frozenset(found.items())


def key_of(state):
    things = [*(("held", cell) for cell in state.held), *(("B", cell, None) for cell in state.boxes), *state.guards]
    return state.agent, frozenset(Counter(things).items())


@settings(max_examples=250)
@given(moving_levels(), st.randoms())
def test_every_step_agrees_with_a_slow_simulator(level, random):
    world, simulator = build(level), Simulator(level)
    mdp, waiting, seen = world.maps[0], list(zip(world.maps[0].starts.tolist(), simulator.first, strict=True)), set()
    while waiting and len(seen) < 60:
        state, simulated = waiting.pop(random.randrange(len(waiting)) if len(waiting) > 20 else 0)
        if state in seen:
            continue
        seen.add(state)
        assert mdp.live[state]
        assert as_simulated(world, state) == key_of(simulated)
        for action, name in enumerate(level.actions):
            ours, theirs, numbers = Counter(), Counter(), {}
            for chance, to, reward, event in outcomes(mdp, state, action):
                ours[key := None if is_terminal(event) else as_simulated(world, to), reward] += chance
                numbers[key] = to
            for (to, reward), chance in simulator.outcomes(simulated, name).items():
                theirs[to and key_of(to), reward] += chance
                waiting += [(numbers.get(key_of(to)), to)] if to else []
            assert ours == pytest.approx(theirs), (simulated, name)


@settings(max_examples=40)
@given(moving_levels())
def test_a_level_is_written_as_it_was_read(level):
    assert gridtui.parse(write(level)) == level


def test_states_are_numbered_alike_however_the_search_goes(monkeypatch):
    level = level_of(MOVING + "S....|.B.B.|R..$G")
    usual = build.__wrapped__(level)
    monkeypatch.setattr(search, "BATCH", 160)
    assert np.array_equal(build.__wrapped__(level).maps[0].next_state, usual.maps[0].next_state)


def test_only_reachable_states_count_toward_the_limit():
    assert reachable_states(build(level_of("S" + "$" * 40 + "G")).maps[0]).sum() == 41 * 42 // 2
    wide = level_of(MOVING + "SB.O#" + "." * 995 + ("|#####" + "B" * 4 + "#" * 991) * 10 + ("|" + "#" * 1000) * 989)
    assert gridtui.solve(wide).start_value == 8


def test_cells_that_cannot_be_reached_have_values_too():

    assert gridtui.solve(level_of(MOVING + "SB..G|####.")).values[0, 2] == -2


@pytest.mark.parametrize(
    ("things", "message"),
    [
        ("BBBBB", "With 5 boxes, the states that can be reached are past the limit of 2,000,000. Remove one"),
        ("RR", "Remove a guard that rests or walks at random"),
        ("RRRRR", "a step can go 4,096 ways"),
    ],
)
def test_a_level_past_the_limit_is_told_what_to_remove(things, message):
    floor = ["." * 20] * 9
    level = level_of(MOVING + "|".join(["S" + "." * 19, *floor, ".".join(things).center(20, "."), *floor]))
    with pytest.raises(gridtui.InputError, match=message):
        build(level)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("tiles.E.effect = 'guard'|---|SE", "no way of walking"),
        ("tiles.P.effect = 'plate'|---|SP", "opens nothing"),
        ("tiles.B = {effect = 'box', under = '#'}|---|SB", "Nothing can stand on the wall"),
        ("tiles.B = {effect = 'box', under = 'q'}|---|SB", "no tile 'q'"),
        ("tiles.S.under = 'G'|---|S.", "cannot begin on the goal"),
        ("tiles.X.finish = 3|---|SX", "Only a target or an item"),
        ("tiles.B.effect = 'box'|changes_at = [5]|---|SB.|---|S.B", "not where the first map has them"),
        ("tiles.O = {effect = 'target', finish = 1}|tiles.Q = {effect = 'target', finish = 2}|---|SOQ", "different"),
    ],
)
def test_a_setting_that_makes_no_sense_is_refused(text, cause):
    with pytest.raises(gridtui.LevelError, match=cause):
        level_of(text)


@pytest.mark.parametrize("agent", ALGORITHMS)
def test_every_agent_learns_with_a_box_and_a_random_guard(agent, patient):
    level = level_of("gamma = 0.9|max_steps = 50|" + MOVING + "SB.O|####|R...")
    optimistic = {"initial_q": 10, "epsilon": 0.3} if ALGORITHMS[agent].unit == "episode" else {}
    optimistic = {name: value for name, value in optimistic.items() if name in ALGORITHMS[agent].all_options}
    optimistic |= {"policy": "optimal"} if ALGORITHMS[agent].predicts else {}
    assert gridtui.train(level, agent, episodes=300, seed=1, **optimistic).greedy_return == pytest.approx(8)


def test_a_run_is_saved_resumed_and_copied():
    level = level_of(MOVING + "S..Z|.B#.|..O.")
    gridtui.save_run(gridtui.train(level, episodes=5, seed=1).first_run, "a.run")
    resumed, unbroken = gridtui.resume("a.run", episodes=5), gridtui.train(level, episodes=10, seed=1)
    assert np.array_equal(table(resumed.first_run), table(pickle.loads(pickle.dumps(unbroken.first_run))))


def test_what_was_learned_follows_an_edit_of_the_map():
    run = run_of(MOVING + "SB..O")
    run.advance(episodes=50)
    before, old = table(run).copy(), run.world.space
    run.change(build(level_of(MOVING + "SB..O.|......")))
    names = {run.world.space.name(state): state for state in range(len(run.world.space))}
    for state in np.flatnonzero(before.any(axis=1)):
        assert table(run)[names[old.name(state)]].tolist() == before[state].tolist()


def test_gymnasium_steps_and_draws_it():
    gymnasium = pytest.importorskip("gymnasium")
    env = gymnasium.make("gridtui.gym:gridtui/Level-v0", level=level_of(MOVING + "SB.O|####|R.##"), render_mode="ansi")
    assert env.reset(seed=0)[0] == 0
    assert env.step(1)[1:3] == (-1, False)
    assert env.render() == "S@BO\n####\n.R##\n"
    assert env.step(1)[1:3] == (9, True)


@given(st.lists(st.lists(st.tuples(st.integers(-3, 40), st.integers(0, 2**62)), max_size=700), max_size=4))
def test_a_numbering_does_what_a_dict_does(batches):
    numbering, known = Numbering(2), {}
    for batch in batches:
        for key, number in zip(batch, numbering.numbers(np.array(batch, np.int64).reshape(-1, 2).T), strict=True):
            assert known.setdefault(key, number) == number
    assert sorted(known.values()) == list(range(len(numbering)))
