from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from gridtui.world.bundled import bundled

from helpers import EVERYTHING, MOVING, RIGHT, UP, level_of


def made(level, **how):
    return gymnasium.make("gridtui.gym:gridtui/Level-v0", level=level, **how)


def merged(transitions):
    chances = Counter()
    for chance, *rest in transitions:
        chances[tuple(rest)] += chance
    return dict(chances)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("level", [*bundled(), level_of(EVERYTHING)])
def test_it_passes_check_env(level):
    env = made(level, render_mode="ansi").unwrapped
    check_env(env, skip_render_check=True)
    assert env.render().count("@") == 1


@pytest.mark.filterwarnings("error")
def test_every_render_mode_passes_check_env():
    check_env(made("cliff", render_mode="rgb_array").unwrapped)


def test_a_frame_shows_the_agent_where_it_is():
    env = made(level_of("S...G"), render_mode="rgb_array")
    env.reset(seed=0)
    for cell in range(4):
        frame = env.render()
        across = np.nonzero((frame == 255).all(axis=2))[1]  # only the agent is white
        assert int(across.mean() / frame.shape[1] * 5) == cell
        env.step(RIGHT)


def test_frames_keep_their_size_as_boxes_move_and_a_video_can_hold_them():
    env = made(level_of(MOVING + "SB..O|..R.."), render_mode="rgb_array")
    env.reset(seed=0)
    shapes = {(env.step(RIGHT), env.render().shape)[1] for _ in range(3)}
    assert len(shapes) == 1
    assert [side % 2 for side in shapes.pop()] == [0, 0, 1]


def test_for_a_human_each_step_draws_itself(capsys):
    env = made(level_of("S.G"), render_mode="human")
    env.reset(seed=0)
    env.step(RIGHT)
    assert env.render() is None
    assert capsys.readouterr().out.split() == ["@.G", "S@G"]


@pytest.mark.parametrize(
    ("level", "theirs", "how", "actions"),
    [
        ("cliff-sutton", "CliffWalking", {}, (0, 1, 2, 3)),
        ("cliff-slippery", "CliffWalking", {"is_slippery": True}, (0, 1, 2, 3)),
        ("frozen-lake", "FrozenLake-v1", {}, (3, 2, 1, 0)),
        ("frozen-lake-8x8", "FrozenLake8x8-v1", {}, (3, 2, 1, 0)),
    ],
)
@pytest.mark.filterwarnings("ignore:.*latest versioned")
def test_the_transitions_are_gymnasiums_own(level, theirs, how, actions):
    ours, theirs = made(level).unwrapped, gymnasium.make(theirs, **how).unwrapped
    tiles = [tile for row in ours.level.maps[0] for tile in row]
    assert (ours.initial_state_distrib == theirs.initial_state_distrib).all()
    for state in (state for state, tile in enumerate(tiles) if tile not in "CG"):
        for action, their_action in enumerate(actions):
            assert merged(ours.P[state][action]) == pytest.approx(merged(theirs.P[state][their_action]))


def steps_until_truncated(env, most=6000):
    env.reset(seed=0)
    return next((time for time in range(1, most) if env.step(UP)[3]), None)


@pytest.mark.parametrize(("given", "limit"), [(None, 1000), (5000, 5000), (7, 7), (-1, None)])
def test_the_step_limit_is_the_levels_unless_one_is_given(given, limit):
    env = made("cliff", max_episode_steps=given)
    assert steps_until_truncated(env) == env.spec.max_episode_steps == limit


def test_copies_of_an_environment_keep_the_levels_limit():
    level = level_of("max_steps = 3|---|S.G")
    assert steps_until_truncated(gymnasium.make(made(level).spec)) == 3
    assert steps_until_truncated(gymnasium.make_vec("gridtui.gym:gridtui/Level-v0", 2, level=level).envs[1]) == 3


@pytest.mark.parametrize(("level", "end"), [("SG.", 1), ("tiles.G.when = 'leave'|---|SG.", 1)])
def test_an_ending_is_absorbing(level, end):
    env = made(level_of(level))
    env.reset(seed=0)
    while not env.step(RIGHT)[2]:
        pass
    assert env.step(RIGHT)[:4] == (end, 0, True, False)
    assert env.reset()[0] == 0
