"""The Storm model checker on a lake from `gridtui new`, given gridtui's own model of it. Only its solving is timed.

Storm is under the GPL. It is a peer to measure, and gridtui never uses it.
"""

import sys
import time

import numpy as np
import stormpy.datastructures
import stormpy.models

import gridtui
from gridtui.planning.graph import as_graph

solution = gridtui.solve(sys.argv[1])
graph, start = as_graph(solution.mdp), int(solution.mdp.starts[0])
actions, ends = graph.reward.shape[1], ~graph.legal.any(axis=1)
chances = graph.chances.copy()
chances.sum_duplicates()

builder = stormpy.datastructures.SparseMatrixBuilder(force_dimensions=False, has_custom_row_grouping=True)
bounds, columns, data = chances.indptr.tolist(), chances.indices.tolist(), chances.data.tolist()
for row in range(graph.reward.size):
    if row % actions == 0:
        builder.new_row_group(row)
    if ends[row // actions]:
        builder.add_next_value(row, row // actions, 1.0)
    for entry in range(bounds[row], bounds[row + 1]):
        builder.add_next_value(row, columns[entry], data[entry])

labels = stormpy.models.StateLabeling(graph.nodes)
for name, nodes in ("init", [start]), ("end", np.flatnonzero(ends).tolist()):
    labels.add_label(name)
    labels.set_states(name, stormpy.datastructures.BitVector(graph.nodes, nodes))
costs = np.where(graph.legal, -graph.reward, 0).ravel().tolist()
rewards = {"cost": stormpy.models.SparseRewardModel(optional_state_action_reward_vector=costs)}
model = stormpy.models.SparseMdp(stormpy.models.SparseModelComponents(builder.build(), labels, rewards))

began = time.perf_counter()
result = stormpy.model_checking(model, stormpy.parse_properties('Rmin=? [F "end"]')[0])
seconds = time.perf_counter() - began
assert abs(result.get_value(start) + solution.start_value) < 1e-3 * abs(solution.start_value)
print(seconds)
