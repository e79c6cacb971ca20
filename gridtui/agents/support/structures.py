"""A priority queue and linked lists, in fixed arrays so that they compile, save and rewind with a run."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridtui.agents.memory import all_within
from gridtui.compiling import jitable
from gridtui.world.mdp import Floats, Ints

Links = NDArray[np.int32]
NONE = -1


class Queue(NamedTuple):
    """A priority queue is a binary heap of the numbers 0 to size - 1, the highest priority first."""

    heap: Links
    place: Links
    priority: Floats
    length: Ints

    def is_sound(self, time: int) -> bool:
        """Says whether the heap, places and length of a saved queue agree with each other."""
        if not all_within(self.heap, 0, len(self.heap)) or (self.place != NONE).sum() != self.length[0]:
            return False
        return bool((self.place[self.heap[: self.length[0]]] == np.arange(self.length[0])).all())


def empty_queue(size: int) -> Queue:
    """Makes an empty queue for the numbers 0 to size - 1."""
    return Queue(np.zeros(size, np.int32), np.full(size, NONE, np.int32), np.zeros(size), np.zeros(1, np.int64))


@jitable
def _put(queue: Queue, item: int, place: int) -> None:
    queue.heap[place], queue.place[item] = item, place


@jitable
def push(queue: Queue, item: int, priority: float) -> None:
    """Adds an item to the queue. One that is already queued keeps the higher of its two priorities."""
    place = int(queue.place[item])
    if place == NONE:
        place = queue.length[0]
        queue.length[0] += 1
    elif priority <= queue.priority[item]:
        return
    queue.priority[item] = priority
    while place > 0 and queue.priority[queue.heap[(place - 1) // 2]] < priority:
        _put(queue, queue.heap[(place - 1) // 2], place)
        place = (place - 1) // 2
    _put(queue, item, place)


@jitable
def pop(queue: Queue) -> int:
    """Removes the item of highest priority, and gives it. The queue must not be empty."""
    queue.length[0] -= 1
    length = queue.length[0]
    first, last, place = int(queue.heap[0]), queue.heap[length], 0
    while 2 * place + 1 < length:
        child = 2 * place + 1
        if child + 1 < length and queue.priority[queue.heap[child + 1]] > queue.priority[queue.heap[child]]:
            child += 1
        if queue.priority[queue.heap[child]] <= queue.priority[last]:
            break
        _put(queue, queue.heap[child], place)
        place = child
    _put(queue, last, place)
    queue.place[first] = NONE
    return first


class Lists(NamedTuple):
    """These doubly linked lists hold the numbers 0 to size - 1. A number is in one list at most."""

    first: Links
    """By list."""
    owner: Links
    """By number, like the two below."""
    before: Links
    after: Links

    def is_sound(self, time: int) -> bool:
        """Says whether the links of saved lists are in range and agree in both directions."""
        links = self.first, self.before, self.after
        if not all_within(self.owner, NONE, len(self.first)) or not all(
            all_within(each, NONE, len(self.owner)) for each in links
        ):
            return False
        linked, heads = np.flatnonzero(self.after != NONE), self.first[self.first != NONE]
        return bool((self.before[self.after[linked]] == linked).all() and (self.before[heads] == NONE).all())


def empty_lists(lists: int, size: int) -> Lists:
    """Makes that many empty lists for the numbers 0 to size - 1."""
    return Lists(*(np.full(length, NONE, np.int32) for length in (lists, size, size, size)))


@jitable
def move_to(lists: Lists, item: int, owner: int) -> None:
    """Moves an item to the front of the list `owner`, unless it is in that list already."""
    if lists.owner[item] == owner:
        return
    before, after = lists.before[item], lists.after[item]
    if after != NONE:
        lists.before[after] = before
    if before != NONE:
        lists.after[before] = after
    elif lists.owner[item] != NONE:
        lists.first[lists.owner[item]] = after
    head = lists.first[owner]
    if head != NONE:
        lists.before[head] = item
    lists.first[owner], lists.owner[item], lists.before[item], lists.after[item] = item, owner, NONE, head
