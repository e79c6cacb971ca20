"""A number that knows whether it is exact, so that no output can forget to say so."""

from collections.abc import Mapping
from typing import Self


class Quantity(float):
    """A float with the attribute `exact`. An estimate prints as "about 1.5", and arithmetic gives plain floats."""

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
    return isinstance(value, Quantity) and not value.exact


def hedge(value: object) -> str:
    """The word that must stand before a number if it is an estimate."""
    return "about " if is_estimate(value) else ""


def with_estimates(fields: Mapping[str, object]) -> dict[str, object]:
    """The fields of a JSON object, and one more that names those that are estimates, or lists that hold one."""
    listed = {name: value if isinstance(value, list) else [value] for name, value in fields.items()}
    return {**fields, "estimates": [name for name, values in listed.items() if any(map(is_estimate, values))]}
