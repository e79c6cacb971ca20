"""Running a training loop against a recorder, and finding its table."""

from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from gridtui.usercode.faults import Endless, Enough, RuleError
from gridtui.usercode.grading.cases import Trial
from gridtui.usercode.grading.recorder import INTERFACES, Recorder, Site
from gridtui.usercode.shapes.calling import Copy, known_in
from gridtui.usercode.shapes.fitting import Fit
from gridtui.usercode.shapes.names import role_of
from gridtui.usercode.shapes.tables import as_table
from gridtui.world.mdp import Floats

EPISODES = 100
"""Fewer would break loops that report every hundred, or every hundredth part."""
MAX_STEPS = 60


class Manner(NamedTuple):
    """This is how a loop uses its environment: by which interface, and where it only tests its agent."""

    interface: int
    tests: frozenset[Site] = frozenset()


@dataclass(frozen=True)
class Outing:
    """An outing is one call of a training loop, and what came of it."""

    trial: Trial
    env: Recorder
    finished: bool = False
    """Whether it returned before the trial's steps ran out."""
    table: Floats | None = None
    """What it returned, or else kept where its caller could see it."""
    source: object = None
    error: RuleError | None = None

    @property
    def path(self) -> str | None:
        """Which of the loop's variables is its table."""
        glimpses = self.env.glimpses
        paths = [path for path in (glimpses[0].tables if glimpses else ()) if all(path in g.tables for g in glimpses)]

        def likelihood(path: str) -> tuple[bool, ...]:
            changes = not np.array_equal(glimpses[0].tables[path], glimpses[-1].tables[path])
            is_named = bool(role_of(path.rpartition(".")[2], ("table",)))
            return self.env.objects[path] is self.source and changes, is_named and changes, is_named, changes

        return max(paths, key=likelihood, default=None)


def run_outing(found: Fit, trial: Trial, manner: Manner, seed: int, episodes: int | None = None) -> Outing:
    """Calls the loop once, and stops it after the trial's steps or so many `episodes`."""
    env = Recorder(trial, manner.interface, seed, episodes, manner.tests)
    known = known_in(env, trial.alpha, trial.gamma, trial.epsilon) | {"episodes": EPISODES, "max_steps": MAX_STEPS}
    try:
        copy = Copy(found, known)
        result = copy.call()
    except Enough:
        return Outing(trial, env)
    except Endless:
        raise
    except RuleError as error:
        return Outing(trial, env, error=error)
    home = copy.own_table()
    kept: list[Any] = [home[0][home[1]]] if home else [known["table"]] if found.takes("table") else []
    offered = [*(result if isinstance(result, tuple) else [result]), *getattr(result, "__dict__", {}).values()]
    offered += list(result.values()) if isinstance(result, dict) else []
    tables = [(each, table) for each in (*offered, *kept) if (table := as_table(each, trial.arena.shape)) is not None]
    last = env.glimpses[-1].tables.values() if env.glimpses else ()
    tables.sort(key=lambda pair: min((int((pair[1] != each).sum()) for each in last if each.any()), default=0))
    source, table = tables[0] if tables else (None, None)
    return Outing(trial, env, True, table, source)


def first_outing(found: Fit, trial: Trial) -> Outing:
    """Finds the interface that the loop was written for. If it fails under all, that is where it got furthest."""
    outings = []
    for interface in INTERFACES:
        outings.append(outing := run_outing(found, trial, Manner(interface), 0))
        if not outing.error:
            return outing
    return max(outings, key=lambda each: (len(each.env.steps), "to unpack" not in str(each.error)))


def testing_sites(outing: Outing) -> frozenset[Site]:
    """Finds the lines that play whole episodes only to see how the agent is doing, while others train it."""
    path, glimpses = outing.path, outing.env.glimpses
    sites: dict[int, set[Site]] = {}
    learned = set()
    for step, before, after in zip(outing.env.steps, glimpses, glimpses[1:], strict=False):
        if path and step.when:
            sites.setdefault(step.when[0], set()).add(before.site)
            if not np.array_equal(before.tables[path], after.tables[path]):
                learned.add(step.when[0])
    training = {site for episode in learned for site in sites[episode]}
    return frozenset(chain(*sites.values())) - training if training else frozenset()
