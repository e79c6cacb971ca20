"""A number that knows whether it is exact, so that no output can forget to say so."""

from collections.abc import Mapping
from typing import Self


class Quantity(float):
    """A quantity is a float that may not be `exact`. An estimate prints as "about 1.5"; arithmetic gives floats."""

    exact: bool

    def __new__(cls, value: float, exact: bool = True) -> Self:
        quantity = super().__new__(cls, value)
        quantity.exact = bool(exact)
        return quantity

    def __repr__(self) -> str:
        return hedge(self) + float.__repr__(self)

    def __format__(self, spec: str) -> str:
        return hedge(self) + format(float(self), spec)


def is_estimate(value: object) -> bool:
    """Says whether a value is a `Quantity` that is not exact."""
    return isinstance(value, Quantity) and not value.exact


def hedge(value: object) -> str:
    """Gives the word that must stand before a number if it is an estimate, and otherwise nothing."""
    return "about " if is_estimate(value) else ""


def with_estimates(fields: Mapping[str, object]) -> dict[str, object]:
    """Gives a JSON object's fields, and one more that names those that are estimates, or lists that hold one."""
    listed = {name: value if isinstance(value, list) else [value] for name, value in fields.items()}
    return {**fields, "estimates": [name for name, values in listed.items() if any(map(is_estimate, values))]}
