"""The mechanics that a level can use, in the order in which they act. The parser accepts each one's effect."""

from gridtui.world.mechanics.boxes import Boxes
from gridtui.world.mechanics.guards import Guards
from gridtui.world.mechanics.items import Items
from gridtui.world.mechanics.mechanic import Mechanic

MECHANICS: list[type[Mechanic]] = [Items, Boxes, Guards]
