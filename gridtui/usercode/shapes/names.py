"""The one table of names: what each parameter, attribute or global variable is usually called."""

import re
from collections.abc import Iterable
from functools import lru_cache

_ARRIVED = "state s st obs observation current_state curr_state cur_state current_obs s_t state_idx state_index"
_CHOSEN = "action a act a_t current_action curr_action cur_action action_idx action_index"

SPELLINGS = {
    # Of two states, the one that stands earlier here is the earlier one: `s, s1` and `s1, s2` are both understood.
    "state": f"prev_state previous_state old_state last_state prev_obs last_obs s0 state0 {_ARRIVED} s1 state1",
    "action": f"prev_action previous_action old_action last_action a0 action0 {_CHOSEN} a1 action1",
    "reward": "reward r rew rwd r_t r1 r_tp1 next_reward reward_next",
    "next_state": "next_state new_state state_next state_new next_s new_s s_next s_new next_obs new_obs obs_next "
    "next_observation new_observation s_prime state_prime sp ns s_ state_ obs_ observation_ s2 state2 obs2 s_tp1 "
    f"s_t1 successor nxt s1 state1 {_ARRIVED}",
    "next_action": "next_action new_action action_next next_a new_a a_next a_new a_prime action_prime ap a_ action_ "
    f"a2 action2 a_tp1 a_t1 a1 action1 {_CHOSEN}",
    "terminated": "terminated terminal is_terminal done is_done ended finished term episode_done game_over end d",
    "truncated": "truncated trunc is_truncated",
    "info": "info",
    "table": "q q_table q_values q_vals q_value value values table qs q_tab q_sa q_matrix q_function q_func "
    "action_values action_value q_estimates",
    "row": "row q_row q_s q_state q q_values q_vals values action_values qs scores estimates",
    "alpha": "alpha α lr learning_rate learn_rate step_size eta",
    "gamma": "gamma γ discount discount_factor discount_rate discounting reward_decay",
    "epsilon": "epsilon ε ϵ eps exploration_rate explore_rate exploration_prob exp_rate initial_epsilon start_epsilon "
    "epsilon_start eps_start max_epsilon epsilon_max eps_max init_epsilon epsilon_init max_exploration_rate",
    "min_epsilon": "min_epsilon epsilon_min eps_min min_eps final_epsilon epsilon_final epsilon_end eps_end "
    "end_epsilon min_exploration_rate",
    "decay": "epsilon_decay eps_decay decay decay_rate epsilon_decay_rate exploration_decay_rate",
    "params": "params parameters hyperparams hyperparameters hp config cfg settings",
    "n_states": "n_states num_states nS state_size state_space observation_space n_obs n_observations state_dim "
    "number_of_states nb_states state_count state_space_size state_n",
    "n_actions": "n_actions num_actions nA action_size action_space action_dim number_of_actions nb_actions "
    "action_count action_space_size action_n",
    "states": "states all_states",
    "actions": "actions all_actions possible_actions legal_actions action_list",
    "actions_of": "get_legal_actions get_actions action_fn",
    "env": "env environment",
    "agent": "agent learner",
    "transitions": "P transitions mdp model dynamics",
    "policy": "policy pi π",
    "values": "v values value state_values value_function value_table v_table utilities",
    "rng": "rng generator np_random",
    "seed": "seed random_seed",
    "episodes": "episodes n_episodes num_episodes n_training_episodes total_episodes max_episodes nb_episodes "
    "number_of_episodes num_eps n_eps train_episodes training_episodes epochs n_epochs num_epochs",
    "max_steps": "max_steps limit step_limit t_max max_t max_episode_steps max_steps_per_episode horizon max_len",
    "tolerance": "theta θ tol tolerance threshold eps epsilon precision",
    "sweeps": "max_iterations max_iter max_iters iterations n_iterations num_iterations n_iter num_iters sweeps",
}
"""By role. Case does not count, and nor does an underscore, unless it is the last character."""

METHODS = {
    "learn": "learn update step update_q update_q_table update_q_value update_q_values observe",
    "act": "act get_action select_action choose_action pick_action",
    "train": "train fit run learn",
    "plan": "solve plan run train fit iterate",
}

ALGORITHMS = {
    "expected-sarsa": r"exp(ected)?sarsa|expected|evsarsa",
    "q-learning": r"qlearn|sarsamax|^ql",
    "sarsa": r"sarsa",
    "value-iteration": r"valueiter|^vi$",
    "policy-iteration": r"policyiter|^pi$",
    "policy-evaluation": r"eval",
    "epsilon-greedy": r"e(ps(ilon)?)?greedy",
}
"""How a function's or a file's name says which algorithm it is. The first that is found counts."""
_OTHER = r"double|dyna(?!mic)|montecarlo|^mc|lambda|nstep|dqn|deep"

RATES = ("alpha", "gamma", "epsilon")


@lru_cache(4096)
def _key(name: str) -> str:
    return name.lower().replace("_", "") + "_" * name.endswith("_")


_KEYS = {role: [_key(name) for name in names.split()] for role, names in (SPELLINGS | METHODS).items()}


def roles_of(names: Iterable[str], roles: Iterable[str]) -> dict[str, str]:
    """Gives each of some roles to the name that fits it best, if any does. The result is by name."""
    free, found = {_key(name): name for name in names}, {}
    for role in roles:
        if key := next((key for key in _KEYS[role] if key in free), None):
            found[free.pop(key)] = role
    return found


@lru_cache(4096)
def role_of(name: str, roles: tuple[str, ...]) -> str | None:
    """Gives the first of some roles that a name can stand for."""
    return next((role for role in roles if _key(name) in _KEYS[role]), None)


def algorithm_named(name: str) -> str | None:
    """Gives the algorithm that a name speaks of, which is "other" for one that cannot be graded."""
    letters = re.sub(r"[\W_]", "", name.lower())
    patterns = {"other": _OTHER} | ALGORITHMS
    return next((algorithm for algorithm, pattern in patterns.items() if re.search(pattern, letters)), None)


class Params(dict[str, float]):
    """This is the dict of alpha, gamma and epsilon. It answers to their other spellings too, and as attributes."""

    def __missing__(self, name: str) -> float:
        if role := isinstance(name, str) and role_of(name, RATES):
            return self[role]
        raise KeyError(name)

    def __getattr__(self, name: str) -> float:
        if role := role_of(name, RATES):
            return self[role]
        raise AttributeError(f"params has alpha, gamma and epsilon, but no {name}")

    def get(self, name: str, default: object = None) -> object:  # type: ignore[override]
        """Gives a value by any of its spellings."""
        return self[name] if name in self or role_of(name, RATES) else default
