"""What a user's file finds without importing it, and what stands in for the libraries that only show things."""

import re
import sys
from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np

from gridtui.world.mdp import Floats

ONLY_SHOWS = re.compile(r"plot|tqdm|seaborn|pylab|IPython|ipywidgets|colab|display|imageio|wandb|tensorboard|^plt$")
"""Modules and names that have no bearing on what is learned."""


def epsilon_greedy(q: Floats, epsilon: float) -> int:
    """Chooses a random action with chance epsilon, or else a greedy one. Illegal actions, at -inf, are never chosen."""
    values = np.asarray(q).tolist()
    least = -sys.float_info.max if np.random.random() < epsilon else max(values)
    choices = [action for action, value in enumerate(values) if value >= least]
    return choices[int(np.random.random() * len(choices))]


class Nothing:
    """This accepts whatever is done to it, and does nothing. As a progress bar, it hands on what it was given."""

    __array_ufunc__ = None  # so that NumPy's numbers leave arithmetic to it

    def __init__(self, name: str = "", items: Iterable[Any] | None = None) -> None:
        self._name, self._items = name, items

    def __getattr__(self, name: str) -> Nothing:
        if name.startswith("_"):
            raise AttributeError(name)
        return Nothing(name)

    def __call__(self, *args: Any, **keywords: Any) -> Nothing:
        if self._name in ("trange", "tnrange"):
            return Nothing(items=range(*args))
        is_a_bar = self._name.startswith("tqdm")
        return Nothing(items=(args[0] if args else keywords.get("iterable")) if is_a_bar else None)

    def __iter__(self) -> Iterator[Any]:
        return iter([self, self] if self._items is None else self._items)  # as in `figure, axes = plt.subplots()`

    def _itself(self, *_: object) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    __enter__ = __getitem__ = __setitem__ = __add__ = __radd__ = __sub__ = __mul__ = __truediv__ = _itself


PROVIDED: dict[str, Any] = {
    "np": np,
    "epsilon_greedy": epsilon_greedy,
    **{name: Nothing(name) for name in ("plt", "display", "get_ipython")},
}
