"""The small panels beside the board: one cell's values, the inspector, the heat legend and the tile legend."""

from functools import lru_cache

import numpy as np
from rich.cells import cell_len

from gridtui.agents.policies import ucb_bonuses
from gridtui.draw.canvas import Canvas, Span, compact
from gridtui.draw.look import ARROWS, Look
from gridtui.draw.scene import map_scene
from gridtui.draw.terms import name_action
from gridtui.draw.tiles import tile_look
from gridtui.runtime.snapshot import Snapshot
from gridtui.text import count, number, percent, setting
from gridtui.world.level import DIRECTIONS, Level
from gridtui.world.mdp import FELL, MDP, is_terminal, outcomes
from gridtui.world.tiles import Tile, describe_reward
from gridtui.world.world import World
lazy from gridtui.planning.solution import Solution

MOST_INSPECTED = 9
"""Actions. No map has more, but a table may."""


def draw_compass(canvas: Canvas, snapshot: Snapshot, state: int, *, left: bool = False) -> None:
    """Draws one state's scores, each on the side that its action leads to. `left` says that the agent has moved on."""
    look, level = canvas.look, snapshot.level
    muted, bold = look.style(look.palette.muted), look.style(bold=True)
    canvas.write(0, 0, [(f"{snapshot.algorithm.score_name} at ", bold), (snapshot.world.space.name(state), muted)])
    legal, known = snapshot.mdp.legal[state], snapshot.known(state)
    best = snapshot.greedy(slice(state, state + 1))[1][0]
    pitch, spread = min(canvas.width // 3, 10), 2 if canvas.height >= 7 else 1
    middle = spread + 1 + (canvas.height > 2 * spread + 3)
    canvas.put(pitch + pitch // 2 - 1, middle, *((" • ", bold) if left else (" @ ", look.chip(look.palette.agent))))
    for action, name in enumerate(level.actions):
        down, right = DIRECTIONS[name]
        value = compact(float(snapshot.q[state, action]), min(pitch - 3, 6)) if known[action] else "·"
        value = percent(float(snapshot.q[state, action]), 2) if snapshot.algorithm.scores_are_chances else value
        value = value if legal[action] else "–"
        style = bold if best[action] and known[action] else muted
        if snapshot.update and (snapshot.update.state, snapshot.update.action) == (state, action):
            style = look.chip(look.palette.route)
        text = f"{ARROWS[name]} {value}"
        canvas.put((1 + right) * pitch + (pitch - len(text)) // 2, middle + down * spread, text, style)


def draw_inspector(canvas: Canvas, snapshot: Snapshot, state: int, truth: Solution | None) -> None:
    """Draws what the agent believes of each action in one state, beside what is true."""
    look, world, mdp = canvas.look, snapshot.world, snapshot.mdp
    muted, bold = look.style(look.palette.muted), look.style(bold=True)
    if state < 0:
        canvas.write(0, 0, [("The agent can never be in this cell while everything else is where it now is.", muted)])
        return
    title = [(f" state {state} ", look.chip(look.palette.accent))]
    dead_end, why = "", "This state is terminal: an episode ends here, so it is worth 0."
    if world.drawn:
        scene = map_scene(world, snapshot.phase, world.space.configuration(state))
        tile = scene.tiles[scene.grid[world.space.place(state)]]
        title = [(f" {world.space.address(state)} ", title[0][1]), (f" {tile.name}", bold)]
        dead_end, why = tile.describe(), "The agent never stands here, so it has no values."
    if not mdp.live[state]:
        canvas.write(0, 0, [*title, (f"  {dead_end}", muted)])
        canvas.write(0, 2, [(why, muted)])
        return
    label = min(max(max(map(cell_len, world.actions)) + 3, 7), 20)
    canvas.write(0, 0, title, label + 7)
    ucb = snapshot.options.get("explore") == "ucb"
    bonuses, bonus = ucb_bonuses(snapshot.visits[[state]], snapshot.options)[0] if ucb else (), f"{'bonus':>8}" * ucb
    heading = f"{snapshot.algorithm.score_name[:1]}{'true Q':>8}{'visits':>8}{bonus}{'chance':>8}  leads to"
    canvas.write(label + 7, 0, [(heading, muted)])
    legal, known = mdp.legal[state], snapshot.known(state)
    best = snapshot.greedy(slice(state, state + 1))[1][0]
    chances = snapshot.chances(slice(state, state + 1))[0]
    listed = np.sort(np.argsort(-chances, kind="stable")[:MOST_INSPECTED]).tolist()
    for y, action in enumerate(listed, 1):
        style = bold if best[action] and known[action] else look.style()
        canvas.write(0, y, [(name_action(world, action), style)], label)
        spans: list[Span] = []
        if legal[action]:
            believed = compact(float(snapshot.q[state, action]), 7) if known[action] else "untried"
            true = "…" if truth is None else compact(float(truth.state_q[state, action]), 7)
            visits = compact(float(snapshot.visits[state, action]), 6)
            bonus = f"{compact(float(bonuses[action]), 6) if np.isfinite(bonuses[action]) else 'inf':>8}" if ucb else ""
            spans += [(f"{believed:>8}{true:>8}{visits:>8}{bonus}{percent(chances[action], 3):>8}  ", style)]
            spans += [(_leads_to(snapshot.world, mdp, state, action), muted)]
        else:
            spans.append(("  illegal", muted))
        canvas.write(label, y, spans)
    if truth:
        chooses = "its greedy policy chooses" if snapshot.algorithm.plans else "it chooses"
        note = f"True Q: {policy_name(truth)}. Chance: how often {chooses} that."
        if len(listed) < len(world.actions):
            note = f"Its {len(listed)} likeliest actions, of {len(world.actions)}. {note}"
        canvas.write(0, 1 + len(listed), [(note, muted)])


def policy_name(solution: Solution) -> str:
    """Names the policy whose values a solution holds, with its gamma."""
    names = {
        "optimal": "optimal policy",
        "random": "random policy",
        "epsilon-soft": f"best with ε {setting(solution.epsilon)}" if solution.epsilon else "optimal policy",
    }
    policy = names.get(solution.name, "your policy")
    return f"{policy}, γ {setting(solution.gamma)}"


def _leads_to(world: World, mdp: MDP, state: int, action: int) -> str:
    if len(mdp.starts) > 3:  # one entry can stand for them all
        mdp, start = mdp._replace(scatter=mdp.scatter[:1]), "a start"
    else:
        start = ""
    places: dict[tuple[str, float], float] = {}
    for chance, to, reward, event in outcomes(mdp, state, action):
        where = "end" if is_terminal(event) else start if event == FELL and start else world.space.address(to)
        places[where, reward] = places.get((where, reward), 0) + chance
    form = "{} {}" if world.drawn else "{} ({})"  # two bare numbers would read as a sum
    return "  ".join(
        f"{'' if len(places) == 1 else percent(chance, 2) + ' '}{form.format(where, describe_reward((reward,)))}"
        for (where, reward), chance in places.items()
    )


def heat_legend(scale: tuple[float, float] | None, look: Look, width: int = 8) -> list[Span]:
    """Gives the heat ramp between its lowest and highest values, or nothing if there is no range or no colour."""
    if not scale or scale[0] == scale[1] or look.colorless:
        return []
    muted = look.style(look.palette.muted)
    ramp = [(" ", look.style(None, look.ramp[step])) for step in np.linspace(0, len(look.ramp) - 1, width).astype(int)]
    return [(f"{compact(scale[0], 5)} ", muted), *ramp, (f" {compact(scale[1], 5)}", muted)]


@lru_cache(maxsize=1)
def table_facts(world: World) -> list[str]:
    """Describes a world that has no map, in a few sentences."""
    mdp = world.maps[0]
    rewards, starts = (
        mdp.reward[mdp.live][np.repeat(mdp.legal[mdp.live], len(mdp.moves) // len(mdp.actions), 1)],
        mdp.starts,
    )
    low, high = number(rewards.min()), number(rewards.max())
    start = f"state {starts[0]}" if len(starts) == 1 else f"one of {count(len(starts), 'state')}"
    return [
        f"This world has {count(len(world.space), 'state')} and {count(len(world.actions), 'action')}.",
        f"An episode starts in {start}.",
        f"Every reward is {low}." if low == high else f"Rewards run from {low} to {high}.",
        "An action can have more than one outcome." if mdp.chancy else "An action always has the same outcome.",
    ]


def tile_sample(tile: Tile, level: Level, look: Look) -> Span:
    """Gives a swatch of a tile, three columns wide."""
    glyph, color, solid, *_ = tile_look(tile, level, look)
    if look.colorless:
        return (glyph or ("▒▒▒" if solid else "·")).center(3), look.style(bold=True)
    return glyph.center(3), look.chip(color or look.palette.floor)


def tile_legend(level: Level, look: Look) -> list[list[Span]]:
    """Gives a line for each of the first 30 tiles that a level uses, with its swatch, name and effect."""
    step = f"{describe_reward(level.step_reward)} a step"
    return [
        [
            tile_sample(tile, level, look),
            (f" {tile.char} {tile.name}", look.style(bold=True)),
            (f"  {tile.describe() or step}", look.style(look.palette.muted)),
        ]
        for tile in level.used[:30]
    ]
