"""The usual Gymnasium and NumPy loop: Q-learning on Taxi. Prints steps a second.

python gymnasium_taxi.py EPISODES
"""

import sys
import time

import gymnasium
import numpy as np

env, q, rng = gymnasium.make("Taxi-v4"), np.zeros((500, 6)), np.random.default_rng(0)
steps, began = 0, time.perf_counter()
for _ in range(int(sys.argv[1])):
    (state, _), over = env.reset(), False
    while not over:
        action = int(rng.integers(6) if rng.random() < 0.1 else q[state].argmax())
        next_state, reward, terminated, truncated, _ = env.step(action)
        q[state, action] += 0.1 * (reward + (not terminated) * q[next_state].max() - q[state, action])
        state, over, steps = next_state, terminated or truncated, steps + 1
print(steps / (time.perf_counter() - began))
