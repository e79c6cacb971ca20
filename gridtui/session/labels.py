"""What runs that are shown together are called."""

from collections.abc import Sequence

from gridtui.runtime.run import Run
from gridtui.text import setting
from gridtui.usercode.finding import distinct_titles


def labels_of(runs: Sequence[Run]) -> list[str]:
    """Gives each run's title, with the options that set it apart from the others."""

    def apart(run: Run) -> list[str]:
        return [
            f"{name} {setting(value)}"
            for name, value in run.setup.options.items()
            if any(other.setup.options.get(name, value) != value for other in runs)
        ]

    titles = distinct_titles([run.algorithm for run in runs])
    return [", ".join([title, *apart(run)]) for title, run in zip(titles, runs, strict=True)]
