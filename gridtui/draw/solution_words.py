"""What a printed solution and a picture of one both say about it."""

from gridtui.text import setting
lazy from gridtui.planning.solution import Solution

_ARROWS = {
    "optimal": "",
    "random": "The values are the random policy's. The arrows are not: they are greedy for those values.",
    "epsilon-greedy": "The arrows are the optimal actions, which this policy takes when it does not explore.",
    "epsilon-soft": "The arrows are the actions that this policy takes when it does not explore.",
}


def settings_of(solution: Solution) -> list[str]:
    """Lists what the values depend on, besides the world."""
    facts = [f"{solution.name} policy" if solution.given is None else f"policy {solution.name}"]
    facts += [f"gamma {setting(solution.gamma)}"]
    facts += [f"epsilon {setting(solution.epsilon)}"] * (solution.name in ("epsilon-greedy", "epsilon-soft"))
    maps = len(solution.world.maps)
    return facts + [f"map {solution.phase + 1} of {maps}"] * (maps > 1)


def about_arrows(solution: Solution) -> str:
    """Says whose the arrows are, or with no map the actions that are listed. For the optimal policy, it is empty."""
    if solution.world.drawn:
        own = "The arrows are the policy's own. In a cell with a dot, it picks a move at random."
    else:
        own = "The arrows are the policy's own or, where it has several, its likeliest."
    said = _ARROWS[solution.name] if solution.given is None else own
    return said if solution.world.drawn else said.replace("The arrows", "The actions listed")
