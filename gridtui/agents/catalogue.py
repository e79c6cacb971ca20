"""The built-in algorithms, by name."""

from gridtui.agents import (
    actor_critic,
    double_q,
    dyna_q,
    dyna_q_plus,
    expected_sarsa,
    linear_sarsa,
    mc_prediction,
    monte_carlo,
    n_step_sarsa,
    policy_evaluation,
    policy_iteration,
    prioritized_sweeping,
    q_learning,
    r_max,
    reinforce,
    sarsa,
    sarsa_lambda,
    td,
    td_lambda,
    value_iteration,
)
from gridtui.agents.algorithm import Algorithm

ALGORITHMS: dict[str, Algorithm] = {
    module.ALGORITHM.name: module.ALGORITHM
    for module in (
        q_learning,
        sarsa,
        expected_sarsa,
        double_q,
        n_step_sarsa,
        sarsa_lambda,
        monte_carlo,
        dyna_q,
        dyna_q_plus,
        prioritized_sweeping,
        value_iteration,
        policy_iteration,
        td,
        td_lambda,
        mc_prediction,
        policy_evaluation,
        r_max,
        linear_sarsa,
        reinforce,
        actor_critic,
    )
}
