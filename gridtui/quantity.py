"""A number that knows whether it is exact, so that no output can forget to say so."""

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
