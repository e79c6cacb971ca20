"""Worlds that are not maps: Q-learning on Taxi beside the usual loop, and tables near the limits."""

import time

import numpy as np
from measuring import heading, peer, row

import gridtui

EPISODES = 2000


def taxi(turns=5):
    """The two take turns at the same job, and each is judged by its best."""
    world, theirs, ours, whole = gridtui.from_gymnasium("Taxi-v4"), [], [], []
    for seed in range(turns):
        theirs.append(peer("gymnasium_taxi.py", EPISODES))
        for runs, rates in (1, ours), (100, whole):
            began = time.perf_counter()
            result = gridtui.train(world, runs=runs, episodes=EPISODES, seed=seed, jobs=1)
            rates.append(result.steps / (result.seconds if runs == 1 else time.perf_counter() - began))
    heading("Q-learning on Taxi, one core", "steps a second", "ratio")
    row("Gymnasium and NumPy", f"{max(theirs):,.0f}", "")
    for job, rates in ("gridtui, one run's learning", ours), ("gridtui, a whole call for 100 runs", whole):
        row(job, f"{max(rates):,.0f}", f"{max(rates) / max(theirs):,.0f}x")


def random_table(states, actions, outcomes):
    rng, shape = np.random.default_rng(0), (states, actions, outcomes)
    to, chance = rng.integers(states, size=shape), rng.dirichlet(np.ones(outcomes), shape[:2])
    return np.stack([chance, to, rng.random(shape), 0 * to], axis=-1).tolist()


def timed(job, *arguments, **options):
    began = time.perf_counter()
    return job(*arguments, **options), f"{time.perf_counter() - began:.1f}"


def tables():
    heading("states x actions x outcomes", "from_table, s", "solve, s", "train, s", "steps a second")
    for shape in (100, 4, 100), (441, 11, 441), (1000, 4, 1000), (100_000, 4, 3):
        world, reading = timed(gridtui.from_table, random_table(*shape), gamma=0.99)
        gridtui.train(world, episodes=2001, max_steps=1)  # so that no compiling is timed
        result, training = timed(gridtui.train, world)
        solving = timed(gridtui.solve, world)[1]
        row(
            " x ".join(f"{each:,}" for each in shape),
            reading,
            solving,
            training,
            f"{result.steps / result.seconds:,.0f}",
        )


if __name__ == "__main__":
    taxi()
    tables()
