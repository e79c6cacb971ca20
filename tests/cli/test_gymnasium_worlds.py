"""Gymnasium's own worlds, from Python and from the command line."""

import csv
import json
import subprocess
import sys
from functools import cache
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.toy_text import FrozenLakeEnv

import gridtui
from gridtui.agents.catalogue import ALGORITHMS

from helpers import CLIFF, LAKE, TAXI, command, written

world_of = cache(gridtui.from_gymnasium)


def episode(env, q, seed):
    state, total, over = env.reset(seed=seed)[0], 0, False
    while not over:
        state, reward, terminated, truncated, _ = env.step(int(q[state].argmax()))
        total, over = total + reward, terminated or truncated
    return total


def test_taxi():
    world, solution = world_of(TAXI), gridtui.solve(f"gym:{TAXI}")
    assert (solution.q.shape, len(solution.mdp.starts), world.max_steps, world.gamma) == ((500, 6), 300, 200, 1)
    assert solution.start_value == pytest.approx(7.93, abs=1e-12)
    assert gridtui.solve(world, gamma=0.99).start_value == pytest.approx(6.327464, abs=5e-7)
    # State 0 is where a delivery to R ends, and a step can also lead there. From it the passenger is delivered again.
    assert (solution.q[16, 5], solution.values[0]) == (20, 19)


def test_taxi_in_the_rain():
    assert gridtui.solve(gridtui.from_gymnasium(TAXI, is_rainy=True)).start_value == pytest.approx(3.954575, abs=5e-7)


def test_the_lake_is_worth_what_the_level_is():
    solved = command(f"solve gym:{LAKE} --gamma 0.99 --json").json
    assert solved["start_value"] == pytest.approx(0.542026, abs=5e-7)
    assert solved["values"] == pytest.approx(gridtui.solve("frozen-lake", gamma=0.99).state_values, abs=1e-12)
    assert solved["actions"] == list(solved["q"][0]) == ["left", "down", "right", "up"]
    assert (solved["policy"][5:7], solved["q"][5]) == ([None, ["left", "right"]], None)


@pytest.mark.parametrize("name", ["cliff-slippery", "russell-norvig", "key-and-door", "noisy-rewards", "windy-gusts"])
def test_a_level_and_its_own_table_have_the_same_values(name):
    env, level = gymnasium.make("gridtui.gym:gridtui/Level-v0", level=name), gridtui.solve(name)
    table = gridtui.from_table(env.unwrapped.P, starts=level.mdp.starts, gamma=level.gamma)
    valued = ~np.isnan(level.state_values)
    assert gridtui.solve(table).values[valued] == pytest.approx(level.state_values[valued], rel=1e-12)
    world = gridtui.from_gymnasium(env, gamma=level.gamma)
    assert (world.actions, world.max_steps) == (level.actions, level.level.max_steps)
    assert gridtui.solve(world).start_value == pytest.approx(level.start_value, rel=1e-12)


@pytest.mark.parametrize(
    ("name", "options", "episodes", "within"),
    [
        (TAXI, {"alpha": 1, "episodes": 20_000}, 300, 0.5),
        (CLIFF, {"alpha": 1, "episodes": 2001}, 1, 0),
        (LAKE, {"alpha": 0.03, "gamma": 0.99, "epsilon": 0.5, "episodes": 100_000}, 300, 0.08),
    ],
)
def test_a_learned_table_drives_the_real_environment(name, options, episodes, within):
    result, env = gridtui.train(world_of(name), seed=1, **options), gymnasium.make(name)
    assert result.greedy_return[0] == pytest.approx(result.optimal_return, abs=0.02)
    earned = np.mean([episode(env, result.q, seed) for seed in range(episodes)])
    assert earned == pytest.approx(result.optimal_return, abs=within)


@pytest.mark.parametrize("agent", ALGORITHMS)
def test_every_agent_trains_and_saves_and_goes_on(agent, patient):
    line = f"train gym:{LAKE} --agent {agent} --seed 1 --gamma 0.9 --json --episodes"
    assert command(f"{line} 3 --save a.run").status == 0
    resumed, unbroken = command("train --load a.run --episodes 2 --json").json, command(f"{line} 5").json
    assert resumed["results"][0]["q"] == unbroken["results"][0]["q"]
    assert command("train --load a.run --episodes 1").status == 0


def test_what_is_printed():
    printed = command(f"solve gym:{LAKE} --gamma 0.99").out
    assert all(each in printed for each in ("0.542  left", "0  terminal", "left, right", "start: 0.54202593"))
    printed = command(f"solve gym:{TAXI} --show matrices").out
    assert "pickup  dropoff" in printed and "7.93 (the mean of 300 starts)" in printed
    assert "The actions listed are not" in command(f"solve gym:{LAKE} --policy random").out
    printed = command(f"train gym:{CLIFF} --episodes 20 --max-steps 5 --seed 1").out
    assert all(each in printed for each in ("too short to reach an ending", "It needs 13 steps", "37  untried"))


def test_the_files_of_a_run():
    line = f"train gym:{CLIFF} --episodes 3 --seed 1 --measure error --csv a.csv --trace a.jsonl --plot a.png --json"
    (result,) = command(line).json["results"]
    assert (len(result["q"]), len(result["mean_error"]), result["optimal_return"]) == (48, 3, -13)
    assert [row["level"] for row in csv.DictReader(Path("a.csv").read_text().splitlines())] == [CLIFF] * 3
    steps, table = list(map(json.loads, Path("a.jsonl").read_text().splitlines())), gymnasium.make(CLIFF).unwrapped.P
    assert len(steps) == result["steps"] and steps[0]["updated"] == [36, steps[0]["action"]]
    for step in steps:
        action = world_of(CLIFF).actions.index(step["action"])
        assert table[step["state"]][action] == [(1, step["next_state"], step["reward"], step["terminated"])]
    assert command(f"train gym:{LAKE} --agent sarsa,td --episodes 3 --plot b.svg").status == 0
    assert Path("a.png").stat().st_size and Path("b.svg").stat().st_size


def test_a_policy_in_a_file():
    actions = gridtui.solve(world_of(CLIFF)).policy.argmax(axis=1)
    np.save("best.npy", np.eye(4)[actions])
    for name in "best.npy", written("best.json", json.dumps(actions.tolist())):
        solved = command(f"solve gym:{CLIFF} --json --policy", name).json
        assert (solved["solved_for"], solved["start_value"]) == (name, -13)
    trained = command(f"train gym:{CLIFF} --agent td --policy best.json --episodes 2 --save a.run --json").json
    assert trained["results"][0]["params"]["policy"] == "best.json"
    assert command("train --load a.run --episodes 2 --json").json["results"][0]["mean_return"] == [-13, -13]
    for name in written("bad.json", "{"), written("bad.npy", "x"), written("word.json", '"random"'):
        assert "must hold one array" in command(f"solve gym:{CLIFF} --policy", name).err


def test_a_saved_run_opens_with_no_gymnasium_and_imports_nothing(monkeypatch):
    written("own_lake.py", "import gymnasium|gymnasium.register('Own-v0', 'gymnasium.envs.toy_text:FrozenLakeEnv')")
    monkeypatch.syspath_prepend(".")
    monkeypatch.setattr(gymnasium.envs.registration, "registry", dict(gymnasium.registry))
    assert command("train gym:own_lake:Own-v0 --episodes 3 --save a.run").status == 0
    written("own_lake.py", "raise SystemExit(9)")
    code = "import sys; sys.modules['gymnasium'] = None; import gridtui; print(gridtui.resume('a.run', episodes=2))"
    assert "on Own-v0" in subprocess.check_output([sys.executable, "-c", code], text=True)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("solve gym:Taxy-v4", "Taxi"),
        ("solve gym:", "Gymnasium cannot make ''"),
        ("solve gym:no_such_module:A-v0", "No module named 'no_such_module'"),
        ("train gym:CartPole-v1", "CartPole-v1 has no table P"),
        ("train gym:Blackjack-v1", "Blackjack-v1 has no table P"),
        (f"solve gym:{LAKE} --slip 0.1", "has no map"),
        (f"train gym:{LAKE} --step-reward 1,2", "has no map"),
        (f"train gym:{LAKE} --legend 1=wall", "has none"),
        (f"solve gym:{LAKE} --map 2", "has no map"),
        (f"check gym:{LAKE}", "This needs a map"),
        (f"learn gym:{LAKE}", "This needs a map"),
    ],
)
def test_what_cannot_be_done_is_said(line, message):
    status, out, err = command(line)
    assert (status, out) == (2, "") and message in err


def test_without_gymnasium(monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    assert "pip install gymnasium" in command(f"solve gym:{TAXI}").err


def test_wrappers_and_limits():
    env = gymnasium.wrappers.RecordEpisodeStatistics(gymnasium.Wrapper(gymnasium.make(LAKE, max_episode_steps=7)))
    env.reset(seed=1)
    state, bits = env.step(1)[0], env.unwrapped.np_random.bit_generator.state
    assert gridtui.from_gymnasium(env).max_steps == 7
    assert (env.unwrapped.s, env.unwrapped.np_random.bit_generator.state, env.render_mode) == (state, bits, None)
    assert gridtui.from_gymnasium(gymnasium.wrappers.TimeLimit(env, 5)).max_steps == 5
    assert gridtui.from_gymnasium(env, max_steps=9).max_steps == 9
    assert gridtui.from_gymnasium(LAKE, max_episode_steps=3).max_steps == 3
    assert (world_of(LAKE).max_steps, world_of(CLIFF).max_steps) == (100, 1000)


class Stingy(FrozenLakeEnv):
    def step(self, action):
        state, reward, *rest = super().step(action)
        return state, reward - 1, *rest


class Startless(FrozenLakeEnv):
    def __init__(self):
        super().__init__()
        del self.initial_state_distrib


def leaky():
    env = FrozenLakeEnv()
    env.P[3][1].pop()
    return env


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: gymnasium.make(TAXI, fickle_passenger=True), "fickle passenger"),
        (lambda: gymnasium.wrappers.TransformReward(gymnasium.make(LAKE), abs), "wrapped in TransformReward"),
        (lambda: gymnasium.make("gridtui.gym:gridtui/Level-v0", level="blocking-maze"), "map that changes"),
        (Stingy, r"reward -1 and terminated False, which P\[0\]\[\d\] does not list"),
        (Startless, "no initial_state_distrib"),
        (leaky, r"FrozenLakeEnv: The chances in P\[3\]\[1\]"),
        (dict, "One Gymnasium environment is needed"),
    ],
)
def test_a_table_that_is_not_the_environment_is_refused(make, message):
    with pytest.raises(gridtui.InputError, match=message):
        gridtui.from_gymnasium(make())
