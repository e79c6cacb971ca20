"""Results and solutions for other programs to read: JSON, CSV and a step-by-step trace."""

import json
import math
from collections.abc import Sequence
from itertools import compress
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from gridtui.agents.algorithm import NO_ACTION
from gridtui.experiments.moments import mean_and_ci95
from gridtui.experiments.result import Result, q_by_cell
from gridtui.files import as_text, writing, writing_csv
from gridtui.quantity import with_estimates
from gridtui.runtime.run import Run
from gridtui.text import setting
from gridtui.world.mdp import Bools, Floats
from gridtui.world.movement import move_made
from gridtui.world.world import World
lazy from gridtui.planning.optimum import true_figures
lazy from gridtui.planning.solution import Solution

Json = dict[str, Any]


def listed(array: Floats) -> Any:
    """Gives an array as nested lists, with None for NaN and infinity."""
    missing = ~np.isfinite(array)
    return np.where(missing, None, array).tolist() if missing.any() else array.tolist()  # type: ignore[call-overload]


def q_grid(q: Floats, actions: Sequence[str], legal: Any) -> list[Any]:
    """Gives each cell's or state's scores by action name, or None for none. The arrays' last axis is the action."""
    if q.ndim > 2:
        return [q_grid(row, actions, offered) for row, offered in zip(q, legal, strict=True)]
    if legal.all():
        return [dict(zip(actions, cell, strict=True)) for cell in listed(q)]
    return [
        {name: value for name, value, ok in zip(actions, *cell, strict=True) if ok} or None
        for cell in zip(listed(q), legal.tolist(), strict=True)
    ]


def _named(marked: Bools, actions: Sequence[str]) -> Any:
    """Each cell's or state's marked actions by name, or None for none. Those with the same ones share a list."""
    bits = np.packbits(marked.reshape(-1, len(actions)), axis=1)
    _, examples, which = np.unique(bits.view(f"V{bits.shape[1]}").ravel(), return_index=True, return_inverse=True)
    sets = np.empty(len(examples), object)
    for index, example in enumerate(marked.reshape(-1, len(actions))[examples]):
        sets[index] = list(compress(actions, example)) or None
    return sets[which].reshape(marked.shape[:-1]).tolist()


def _heading(world: World) -> Json:
    return {"level": world.name, "rules": world.drawn.rules if world.drawn else None}


def solution_json(solution: Solution) -> Json:
    """Gives a solution as `gridtui solve --json` prints it."""
    actions, world, mdp = solution.actions, solution.world, solution.mdp
    valued = world.space.at_start(mdp.legal & (mdp.live & ~np.isnan(solution.state_values))[:, None])
    faults = "unbounded", "paying_loops", "undefined", "cancelling_loops"
    places = {name: solution.cells(getattr(solution, name)) for name in faults} | {"no_way_out": solution.no_way_out}
    return {
        **_heading(world),
        "solved_for": solution.name,
        "actions": actions,
        "gamma": solution.gamma,
        "epsilon": solution.epsilon,
        "start_value": solution.start_value,
        **(with_estimates(true_figures(solution)._asdict()) if world.has_true_reward else {}),
        "values": listed(solution.values),
        "q": q_grid(solution.q, actions, valued),
        "policy": _named(solution.policy, actions),
        **{name: cells if world.drawn else [state for (state,) in cells] for name, cells in places.items()},
    }


def write_json(results: Sequence[Result], interrupted: bool, stream: TextIO) -> None:
    """Writes results as JSON, one at a time, since a big map's table takes far more room as JSON."""
    world = results[0].world
    numbering = {} if world.drawn else {"actions": world.actions}
    head: Json = {**_heading(world), **numbering, "interrupted": interrupted, "results": []}
    stream.write(json.dumps(head).removesuffix("]}"))
    for index, result in enumerate(results):
        stream.write(", " * bool(index) + json.dumps(result_json(result), allow_nan=False))
    stream.write("]}\n")


def result_json(result: Result) -> Json:
    """Gives one result as `gridtui train --json` prints it."""
    q = q_by_cell(result.first_run)
    content = {
        "agent": result.agent,
        "params": _params(result),
        "runs": result.runs,
        "episodes": result.episodes,
        "steps": result.steps,
        "seconds": result.seconds,
        "mean_return": listed(result.curve("return").mean),
        "mean_steps": listed(result.curve("steps").mean),
        "final_return": result.final_return,
        "ci95": result.ci95,
        "greedy_return": listed(result.greedy_return),
        "greedy_within_limit": listed(result.greedy_within_limit),
        "greedy_ends": result.greedy_ends.tolist(),
        "optimal_return": result.optimal_return,
        "best_possible": result.best_possible if math.isfinite(result.best_possible) else None,
        "estimates": result.estimates,
        "q": q_grid(q, result.world.actions, ~np.isnan(q)),
    }
    if result.world.has_true_reward:
        content["mean_true_return"] = listed(result.curve("true").mean)
        content["final_true_return"] = mean_and_ci95(result.final_true_returns)[0]
        content["greedy_true_return"] = listed(result.greedy_true_return)
    if result.final_errors is not None:
        content["mean_error"] = listed(result.mean_error)
    if result.stable is not None:
        content["stable"] = result.stable.tolist()
    if result.stable is not None or len(result.marks):
        content["run_episodes"] = result.run_episodes.tolist()
    if len(result.marks):
        content["by_step"] = {
            "step": result.marks.astype(int).tolist(),
            "mean_reward_so_far": listed(result.curve("reward").mean),
            "mean_start_value": listed(result.curve("value").mean),
        }
    return content


def _params(result: Result) -> Json:
    """A policy is given by its name, or its file's."""
    return {name: setting(value) if name == "policy" else value for name, value in result.params.items()}


def write_csv(results: Sequence[Result], path: str | Path) -> None:
    """Writes a row for each episode of each result, or for each measured step if the runs were of so many steps."""
    names = list(dict.fromkeys(name for result in results for name in result.params))
    by_step = len(results[0].marks) > 0
    measures = (
        ("step", "mean_reward_so_far", "ci95", "mean_start_value")
        if by_step
        else ("episode", "mean_return", "ci95", "mean_steps")
    )
    true = results[0].world.has_true_reward and not by_step
    error = results[0].final_errors is not None
    with writing_csv(path) as table:
        table.writerow(
            ["level", "agent", *names, "runs", *measures, *["mean_true_return"] * true, *["mean_error"] * error]
        )
        for result in results:
            params = (as_text(each) if isinstance(each, str) else each for each in map(_params(result).get, names))
            head = [
                as_text(result.world.title),
                as_text(result.agent),
                *params,
                result.runs,
            ]
            main = result.curve("reward" if by_step else "return")
            others = ["value" if by_step else "steps", *["true"] * true, *["error"] * error]
            extras = [result.curve(each).mean.tolist() for each in others]
            for x, mean, ci95, *more in zip(main.x, main.mean, main.ci95, *extras, strict=True):
                known = (None if math.isnan(each) else float(each) for each in (ci95, *more))
                table.writerow([*head, int(x), float(mean), *known])


def write_trace(run: Run, steps: int, path: str | Path) -> None:
    """Takes a run that many steps further, and writes a line of JSON for each."""
    actions, level, space = run.world.actions, run.world.drawn, run.world.space
    if steps > 50_000:
        run.compile()
    with writing(path) as stream:
        for _ in range(steps):
            episode = run.episodes + 1
            run.advance(1)
            step, update = run.recent.trail[-1], run.recent.update
            assert update
            updated = update.state >= 0
            updated_action = None if update.action == NO_ACTION else actions[update.action]
            line: Json = {
                "episode": episode,
                "cell": space.place(step.state),
                "action": actions[step.action],
                "moved": level and move_made(level, step.move)[0],
                "explored": bool(step.explored),
                "reward": step.reward,
                "next_cell": space.place(step.next_state),
                "next_action": actions[step.next_action] if step.next_action >= 0 else None,
                "terminated": bool(step.terminated),
                "truncated": bool(step.truncated),
                "q_before": update.before if updated else None,
                "target": update.target if updated and not math.isnan(update.target) else None,
                "q_after": update.after if updated else None,
                "held": space.configuration(int(step.state)),
                "updated": [*space.place(update.state), updated_action] if updated else None,
            }
            stream.write(json.dumps(line if level else _by_state(line), allow_nan=False).encode() + b"\n")


def _by_state(line: Json) -> Json:
    """A line of a trace as it is for a world with no map, which has states in place of cells."""
    kept = {name: value for name, value in line.items() if name not in ("moved", "held")}
    return {name.replace("cell", "state"): value[0] if "cell" in name else value for name, value in kept.items()}
