"""The screen for playing a level by hand."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar, Literal

from textual.app import ComposeResult
from textual.binding import Binding

from gridtui.draw.canvas import Span
from gridtui.draw.look import Look
from gridtui.draw.scene import Scene, learner_scene, map_scene
from gridtui.session.frame import Player
from gridtui.session.game import Game
from gridtui.session.state import PlayState
from gridtui.session.yardsticks import Yardsticks
from gridtui.tui.keys.common import EVERYWHERE_BY_HAND
from gridtui.tui.keys.game import GAME, MOST_WANTED, MOVING, MOVING_MORE
from gridtui.tui.screens.base import MainScreen, Topics
from gridtui.tui.widgets.game_page import GamePage, GameView, Walker
from gridtui.tui.widgets.game_story import tell_fault, tell_game
from gridtui.tui.widgets.key_bar import KeyBar
from gridtui.tui.widgets.result_card import result_card
from gridtui.tui.workspace import Workspace
from gridtui.world.level import Level

Origin = Literal["home", "watching", "editor"]
_WAYS_BACK: dict[Origin, str] = {"home": "app.browse", "watching": "app.play(False)", "editor": "app.edit"}


class GameScreen(MainScreen):
    """On this screen a person plays, and the agent looks on. Escape goes back to `origin`."""

    BINDINGS: ClassVar = [*MOVING, *MOVING_MORE, *GAME, *EVERYWHERE_BY_HAND]
    everywhere = EVERYWHERE_BY_HAND

    def __init__(self, workspace: Workspace, origin: Origin) -> None:
        super().__init__()
        self._workspace, self._playing, self._origin = workspace, workspace.play(), origin
        self._playing.play_by_hand(True)
        self._shows_values = False
        self._yardsticks = Yardsticks(workspace.post, self.redraw)

    @property
    def is_settled(self) -> bool:
        return self._yardsticks.is_settled

    def compose(self) -> ComposeResult:
        yield from (GamePage(self._view), KeyBar(MOST_WANTED, self._label))

    def on_mount(self) -> None:
        self._playing.show = self._show
        self._show(self._playing.state)

    def _show(self, state: PlayState) -> None:
        if self.is_attached:
            self._yardsticks.ask(state.frame, fog=self._workspace.fog)
            self.redraw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "move":
            return parameters[0] in self._playing.state.level.actions
        return action != "save_level" or self._workspace.editing is not None

    def help_topics(self) -> tuple[Topics, Level | None]:
        level = self._playing.state.level
        moves = [key for key in (*MOVING, *MOVING_MORE) if key.action.split("'")[1] in level.actions]
        others = [key for key in GAME if self.check_action(key.action, ())]
        return {"Moving": moves, "Playing by hand": others}, None if self._workspace.fog else level

    def _label(self, binding: Binding) -> str:
        testing = self._origin == "editor"
        labels = {
            "back": "Back to editor" if testing else "Back",
            "app.edit": "Edit" * (not testing),
            "app.next_level": "Next" * (not testing),
        }
        return labels.get(binding.action, binding.description)

    # What is shown

    def _view(self, look: Look) -> GameView:
        state, fog = self._playing.state, self._workspace.fog
        snapshot, player, level = state.frame.snapshot, state.frame.player, state.level
        tag = "in fog" if fog else "by hand"
        if not player:  # the engine has not yet handed over
            scene = replace(map_scene(snapshot.world, snapshot.phase), seen={} if fog else None)
            return GameView(level.name, tag, _about(level), scene, None)
        walker = Walker(
            snapshot.world, player.steps, player.state, player.trail, player.episode, player.time, player.earned
        )
        fault = state.frame.fault or state.file_fault
        story: list[list[Span]] = (
            tell_fault(fault, look) if fault else tell_game(state.frame, player, look, values=self._shows_values)
        )
        card = result_card(snapshot, player, self._yardsticks, self._card_keys(), fog=fog) if player.result else None
        tag = "best route" if player.showing_best else tag
        return GameView(level.name, tag, _about(level), self._scene(player), walker, story, card)

    def _scene(self, player: Player) -> Scene:
        snapshot = self._playing.state.frame.snapshot
        space = snapshot.world.space
        held = space.configuration(player.state)
        scene = (
            learner_scene(snapshot, "q", held) if self._shows_values else map_scene(snapshot.world, player.phase, held)
        )
        if self._workspace.fog:
            return scene if player.showing_best else replace(scene, seen=player.seen)
        mistakes = player.result.review.mistakes if player.result and not self._shows_values else ()
        return replace(scene, corrections={space.cell(each.state): each.better for each in mistakes})

    @property
    def _leads_on(self) -> bool:
        """Whether the thing to do now is the next level. In fog, the search goes on until the best route is found."""
        player = self._playing.state.frame.player
        stars = player.result.review.stars if player and player.result else 0
        return stars >= (3 if self._workspace.fog else 1) and self._origin != "editor"

    def _card_keys(self) -> list[tuple[str, str]]:
        if self._leads_on:
            return [("enter", "Next level"), ("r", "Try again")]
        return [("enter", "Try again"), ("esc", "Back to editor") if self._origin == "editor" else ("n", "Next level")]

    # Keys

    def _in_game(self, command: Callable[[Game], str | None]) -> None:
        self._playing.engine.do(lambda session: session.in_game(command))

    def action_move(self, direction: str) -> None:
        self._in_game(lambda game: game.move(direction))

    def action_retry(self) -> None:
        self._in_game(Game.retry)

    async def action_go_on(self) -> None:
        player = self._playing.state.frame.player
        if self._leads_on:
            await self.run_action("app.next_level")
        elif player and (player.result or player.showing_best):
            self.action_retry()

    def action_show_best(self) -> None:
        self._in_game(Game.demonstrate)

    def action_toggle_teaching(self) -> None:
        self._in_game(Game.toggle_teaching)

    def action_toggle_values(self) -> None:
        self._shows_values = not self._shows_values
        self.redraw()

    def action_toggle_fog(self) -> None:
        """Lift the fog, or let it fall on a fresh game, so that the episodes are counted fairly."""
        self._workspace.fog, self._shows_values = not self._workspace.fog, False
        if self._workspace.fog:
            self._playing.engine.do(lambda session: session.play_by_hand(True))
        else:
            self.redraw()

    async def action_save_level(self) -> None:
        await self.run_action("app.save_level")

    async def action_back(self) -> None:
        await self.run_action(_WAYS_BACK[self._origin])


def _about(level: Level) -> str:
    """A sentence that names a key is meant for the watching screen, where the keys mean other things."""
    sentences = re.split(r"(?<=[.?!]) ", level.about)
    return " ".join(each for each in sentences if not re.search(r"\b[Pp]ress \S\b", each))
