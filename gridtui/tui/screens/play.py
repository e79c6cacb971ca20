"""The play screen: it turns keys and clicks into commands for the session, and changes of view."""

from collections.abc import Sequence

from textual import events
from textual.app import ComposeResult

from gridtui.agents.algorithm import Algorithm
from gridtui.draw.canvas import Canvas
from gridtui.errors import InputError
from gridtui.options import Option
from gridtui.session.engine import Command
from gridtui.session.export import repeat_command, save
from gridtui.session.game import Game
from gridtui.session.session import Session
from gridtui.session.state import VIEWS, PlayState
from gridtui.tui import keys
from gridtui.tui.keys import Key
from gridtui.tui.screens.base import KeyedScreen
from gridtui.tui.widgets.form import live_options, next_rung
from gridtui.tui.widgets.page import draw_page
from gridtui.tui.widgets.picture import Picture
from gridtui.world.level import DIRECTIONS, Level
from gridtui.world.mdp import FELL, HURT, LOST, WON

_EVENTS = {"fall": 1 << FELL | 1 << LOST | 1 << HURT, "goal": 1 << WON}


class PlayScreen(KeyedScreen):
    def __init__(self, state: PlayState) -> None:
        super().__init__()
        self.state = state
        self._picture = Picture(self._draw, self.look)

    def compose(self) -> ComposeResult:
        yield self._picture

    def on_mount(self) -> None:
        self.state.redraw = self._picture.redraw
        self.call_after_refresh(self.state.refresh)

    def _draw(self, canvas: Canvas) -> None:
        draw_page(canvas.above(canvas.height - 1), self.state)
        self.draw_footer(canvas)

    def own_keys(self) -> Sequence[Key]:
        panel = {"options": keys.OPTIONS_FORM, "inspector": keys.INSPECTING, None: ()}[self.state.panel]
        return (*panel, *(keys.BY_HAND if self.state.by_hand else keys.WATCHING), *self._test_keys(), *keys.PLAYING)

    def _test_keys(self) -> Sequence[Key]:
        return keys.TEST_PLAY if self.grid_app.workspace and self.grid_app.workspace.is_test_play else ()

    def help_topics(self) -> tuple[dict[str, Sequence[Key]], Level | None]:
        topics: dict[str, Sequence[Key]] = {"Watching": keys.WATCHING, "Looking closer": keys.PLAYING}
        if self._test_keys():
            others = [key for key in keys.PLAYING if key.action != "save_run"]
            topics |= {"Looking closer": others, "Testing your level": keys.TEST_PLAY}
        by_hand = {"By hand: arrows or 1-9 move, . stays": keys.BY_HAND}
        return (by_hand | topics if self.state.by_hand else topics | by_hand), self.state.level

    def label(self, key: Key) -> str:
        frame, racing = self.state.frame, len(self.state.frame.sides) > 1
        labels = {
            "toggle_running": "Pause" if frame.running else "Run",
            "toggle_agent": "Side"
            if racing
            else "SARSA"
            if frame.snapshot.algorithm.name == "q-learning"
            else "Q-learn",
            "toggle_both": key.label * racing,
        }
        return (
            ""
            if self.state.by_hand and key.action == "toggle_agent" and self.size.width < 100
            else labels.get(key.action, key.label)
        )

    def _do(self, command: Command) -> None:
        self.state.engine.do(command)

    # Going forward and back

    def action_toggle_running(self) -> None:
        self._do(Session.toggle_running)

    def action_step(self) -> None:
        self._do(Session.step)

    def action_back(self) -> None:
        self._do(Session.back)

    def action_faster(self, by: int) -> None:
        self._do(lambda session: session.pace.change_speed(by))

    def action_toggle_full_speed(self) -> None:
        self._do(Session.toggle_full_speed)

    def action_run_until(self, what: str) -> None:
        state, mdp = self.state, self.state.frame.snapshot.mdp
        cell = state.cursor[0] * state.level.shape[1] + state.cursor[1]
        until = {"episode": {"episodes": 1}, "cell": {"cell": cell}}.get(what) or {"events": _EVENTS[what]}
        if state.by_hand:
            return
        if state.frame.snapshot.algorithm.plans:
            self._do(Session.step if what == "episode" else lambda _: "A planner does not walk the map.")
        elif (
            what != "episode"
            and not (mdp.entered == cell if what == "cell" else _EVENTS[what] >> mdp.event & 1)[mdp.live].any()
        ):
            self.grid_app.say("The agent cannot get there." if what == "cell" else f"There is no {what} on this map.")
        else:
            self._do(lambda session: session.go(until))

    def action_reset(self, new_seed: bool) -> None:
        self._do(lambda session: session.reset(new_seed=new_seed))

    def action_undo_reset(self) -> None:
        self._do(Session.undo_reset)

    # Agents and their options

    def action_toggle_agent(self) -> None:
        self._do(Session.toggle_agent)

    def action_toggle_race(self) -> None:
        self._do(Session.toggle_race)

    def action_choose_agent(self) -> None:
        from gridtui.tui.screens.dialogs import AgentPicker

        def chosen(algorithm: Algorithm | None) -> None:
            if algorithm:
                self._do(lambda session: session.choose(algorithm))

        self.app.push_screen(
            AgentPicker(self.state.frame.snapshot.algorithm.name, self.state.frame.guests, self.look()), chosen
        )

    def action_toggle_options(self) -> None:
        self.state.panel, self.state.typed = None if self.state.panel == "options" else "options", ""
        self.state.refresh()

    def action_choose_option(self, by: int) -> None:
        self.action_enter_option()
        self.state.row += by
        self.state.refresh()

    def action_toggle_both(self) -> None:
        self.state.both = not self.state.both
        self.state.refresh()

    def action_turn_option(self, by: int) -> None:
        name, both, self.state.typed = self._option(), self.state.both, ""

        def turn(session: Session) -> None:
            if (value := session.mode.slot.run.current_options.get(name.name)) is not None:
                session.set_option(name.name, next_rung(name, value, by), both=both)

        self._do(turn)

    def action_type_option(self, char: str) -> None:
        self.state.typed = (self.state.typed + char)[:12] if char else self.state.typed[:-1]
        self.state.refresh()

    def action_enter_option(self) -> None:
        name, both, typed, self.state.typed = self._option(), self.state.both, self.state.typed, ""
        if typed:
            try:
                value = name.read(typed)
                self._do(lambda session: session.set_option(name.name, value, both=both))
            except InputError as error:
                self.grid_app.say(str(error), trouble=True)
                self.state.refresh()

    def _option(self) -> Option:
        names = live_options(self.state.frame.snapshot.algorithm)
        return names[self.state.row % len(names)]

    # Looking

    def action_next_view(self) -> None:
        views = list(VIEWS)
        self.state.view = views[(views.index(self.state.view) + 1) % len(views)]
        self.state.refresh()

    def action_toggle_key(self) -> None:
        state = self.state
        state.answer_key = not state.shows_key
        state.peeking |= state.answer_key and state.by_hand
        if state.answer_key and state.view not in ("q", "value", "route"):
            state.view = "q"
        state.refresh()

    def action_toggle_inspector(self) -> None:
        state = self.state
        state.panel = None if state.panel == "inspector" else "inspector"
        state.cursor = divmod(
            state.frame.snapshot.world.space.cell(state.frame.state_of(state.frame.side)), state.level.shape[1]
        )
        state.refresh()

    def action_point(self, direction: str) -> None:
        if self.state.panel != "inspector":
            self.action_toggle_inspector()
        (row, column), (down, right) = self.state.cursor, DIRECTIONS[direction]
        self.state.cursor = max(row + down, 0), max(column + right, 0)
        self.state.refresh()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        state = self.state
        for index, placement in enumerate(state.placements):
            if cell := placement.cell_at(event.screen_x, event.screen_y):
                state.panel, state.cursor = "inspector", cell
                if index % len(state.frame.sides) != state.frame.focus:
                    self._do(Session.toggle_agent)
                state.refresh()

    # Playing by hand

    def action_toggle_hand(self) -> None:
        self.state.play_by_hand(not self.state.by_hand)

    def action_move(self, direction: str) -> None:
        self._do(lambda session: session.in_game(lambda game: game.move(direction)))

    def action_retry(self) -> None:
        self._do(lambda session: session.in_game(Game.retry))

    def action_show_best(self) -> None:
        self._do(lambda session: session.in_game(Game.demonstrate))

    def action_toggle_teaching(self) -> None:
        self._do(lambda session: session.in_game(Game.toggle_teaching))

    def action_peek(self) -> None:
        """Hidden, then each view in turn, then hidden again."""
        state = self.state
        if state.peeking:
            self.action_next_view()
        state.peeking = not state.peeking or state.view != next(iter(VIEWS))
        state.refresh()

    def action_toggle_fog(self) -> None:
        """The fog falls on a fresh game, so that the episodes are counted fairly."""
        self.state.fog, self.state.peeking = not self.state.fog, False
        if self.state.fog:
            self._do(lambda session: session.play_by_hand(True))
        self.state.refresh()

    # Taking it away

    def action_save_run(self) -> None:
        file = self.grid_app.file
        self._do(lambda session: save(session, file))

    def action_copy_command(self) -> None:
        assert self.grid_app.workspace
        try:
            command, caveat = repeat_command(self.state.frame, self.grid_app.file, self.grid_app.workspace.config)
        except InputError as error:
            self.grid_app.say(str(error), trouble=True)
            return
        # The terminal is only asked to copy it, and never says whether it did.
        self.app.copy_to_clipboard(command)
        self.grid_app.commands.append(command)
        where = "That went to the clipboard if your terminal allows it, and is printed when you quit."
        self.grid_app.say(f"{command}\n{where} {caveat}".strip())
