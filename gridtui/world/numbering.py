"""Giving numbers to keys, many at a time. A `dict` does the same, but takes ten times as long for a million states."""

from copy import deepcopy

import numpy as np

from gridtui.world.mdp import Ints

_FREE = -1
_STIR = np.int64(0x2545F4914F6CDD1D)


class Numbering:
    """A numbering gives 0, 1, 2 and so on to the keys that it meets. A key is a column of `width` whole numbers.

    It is a hash table with linear probing, in which a whole array of keys takes each probe together.
    """

    def __init__(self, width: int) -> None:
        self._count, self._bits = 0, 0
        self._keys, self._slots = np.zeros((width, 0), np.int64), np.zeros(0, np.int32)

    def __len__(self) -> int:
        return self._count

    @property
    def keys(self) -> Ints:
        """The keys, in the order of their numbers."""
        return self._keys[:, : self._count]

    def numbers(self, keys: Ints) -> Ints:
        """Gives the number of each key. One that is new gets the next number that is free."""
        self._make_room(self._count + keys.shape[1])
        slots = self._first_slots(keys)
        numbers = self._occupants(slots, keys)
        waiting = np.flatnonzero(self._differ(numbers, keys))
        while len(waiting):
            slots[waiting] = next_slots = (slots[waiting] + 1) & (len(self._slots) - 1)
            numbers[waiting] = found = self._occupants(next_slots, looked_for := keys.take(waiting, axis=1))
            waiting = waiting[self._differ(found, looked_for)]
        return numbers

    def find(self, keys: Ints) -> Ints:
        """Gives the number of each key, or -1 for one that has not been met."""
        copy = deepcopy(self)
        numbers = copy.numbers(keys)
        return np.where(numbers < self._count, numbers, -1)

    def _occupants(self, slots: Ints, keys: Ints) -> Ints:
        """Gives the number in each slot. A free slot is first given to one of the keys that came to it."""
        numbers = self._slots.take(slots).astype(np.int64)
        if len(new := np.flatnonzero(numbers == _FREE)):
            free = slots[new]
            self._slots[free] = new
            winners = new[self._slots[free] == new]
            first, self._count = self._count, self._count + len(winners)
            self._slots[slots[winners]] = np.arange(first, self._count)
            self._keys[:, first : self._count] = keys.take(winners, axis=1)
            numbers[new] = self._slots[free]
        return numbers

    def _differ(self, numbers: Ints, keys: Ints) -> np.ndarray:
        differ = self._keys[0].take(numbers) != keys[0]
        for known, part in zip(self._keys[1:], keys[1:], strict=True):
            differ |= known.take(numbers) != part
        return np.asarray(differ)

    def _first_slots(self, keys: Ints) -> Ints:
        mixed = keys[0] * _STIR
        for part in keys[1:]:
            mixed = ((mixed >> 32) ^ mixed ^ part) * _STIR
        return np.asarray(mixed.view(np.uint64) >> np.uint64(64 - self._bits)).view(np.int64)

    def _make_room(self, count: int) -> None:
        """Keeps at least half of the slots free, so that probes are short."""
        if count <= self._keys.shape[1]:
            return
        old, self._bits = self.keys, max(count, 500).bit_length() + 1 + (count < 2**20)
        self._keys, self._slots = (
            np.empty((len(old), 1 << self._bits - 1), np.int64),
            np.full(1 << self._bits, _FREE, np.int32),
        )
        self._keys[:, : self._count] = old
        numbers, slots = np.arange(self._count, dtype=np.int32), self._first_slots(old)
        while len(numbers):
            free = self._slots[slots] == _FREE
            self._slots[slots[free]] = numbers[free]
            left = self._slots[slots] != numbers
            numbers, slots = numbers[left], (slots[left] + 1) & (len(self._slots) - 1)
