"""How a notebook finds the picture of a level, a solution or a result."""

from importlib import import_module


class Displayable:
    """Jupyter shows such an object as HTML."""

    def _repr_html_(self) -> str:
        # By name, as in the package's own `__init__`: what is drawn must not depend on what draws it.
        return str(import_module("gridtui.pictures.notebook").as_html(self))
