"""The mechanics that a level can use. The parser accepts each one's effect."""

from gridtui.world.mechanics.items import Items
from gridtui.world.mechanics.mechanic import Mechanic

MECHANICS: list[type[Mechanic]] = [Items]
