"""The play screen: it turns keys and clicks into commands for the session, and changes of view."""

from dataclasses import dataclass
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.message import Message

from gridtui.agents.algorithm import Algorithm
from gridtui.errors import InputError
from gridtui.session.director import FALLS, GOALS
from gridtui.session.engine import Command
from gridtui.session.export import repeat_command, save, save_policy
from gridtui.session.modes import rival_of
from gridtui.session.pen import draw_arrow, start_drawing
from gridtui.session.session import Session
from gridtui.session.state import PlayState
from gridtui.tui.keys.common import EVERYWHERE
from gridtui.tui.keys.playing import (
    DRAWING_A_POLICY,
    FROM_THE_EDITOR,
    INSPECTING,
    MOST_WANTED,
    OPTIONS_FORM,
    PLAYING,
    TEST_PLAY,
    WATCHING,
)
from gridtui.tui.screens.base import MainScreen, Topics
from gridtui.tui.themes import look_of
from gridtui.tui.widgets.form import next_rung, value_of
from gridtui.tui.widgets.gauges import Gauges
from gridtui.tui.widgets.key_bar import KeyBar
from gridtui.tui.widgets.page import MapPage, Page
from gridtui.tui.widgets.stage import Stage
from gridtui.tui.workspace import Workspace
from gridtui.world.level import DIRECTIONS, Level
from gridtui.world.world import World
lazy from gridtui.tui.screens.dialogs import AgentPicker

_EVENTS = {"fall": FALLS, "goal": GOALS}
_NEVER = {
    "fall": "There is nowhere to fall on this map.",
    "goal": "There is no goal on this map.",
    "cell": "The agent cannot get there.",
}
_TABLES = {"options": OPTIONS_FORM, "inspector": INSPECTING, "test": TEST_PLAY, "edited": FROM_THE_EDITOR}
_TABLES |= {"policy": DRAWING_A_POLICY}
_ONLY_IN = {binding.action.partition("(")[0]: name for name, table in _TABLES.items() for binding in table}


class PlayScreen(MainScreen):
    """On this screen an agent learns, or two race."""

    # Of the bindings that `check_action` allows, the first has the key.
    BINDINGS: ClassVar = [
        *OPTIONS_FORM,
        *INSPECTING,
        *DRAWING_A_POLICY,
        *WATCHING,
        *TEST_PLAY,
        *FROM_THE_EDITOR,
        *PLAYING,
        *EVERYWHERE,
    ]

    @dataclass
    class CommandCopied(Message):
        """This says that the user asked for the command that repeats a run."""

        command: str

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._playing = workspace, workspace.play()
        self._change, self._page, self._key_bar = (
            self._playing.change,
            self._make_page(),
            KeyBar(MOST_WANTED, self._label),
        )
        self._key_bar_shows: object = None

    @property
    def state(self) -> PlayState:
        return self._playing.state

    def _make_page(self) -> Page[Any]:
        return MapPage(self.state, Stage())

    def compose(self) -> ComposeResult:
        yield from (self._page, self._key_bar)

    def on_mount(self) -> None:
        self._playing.show = self._show
        self.call_after_refresh(self._change)

    def _show(self, state: PlayState) -> None:
        if self.is_attached:
            self._page.state, frame = state, state.frame
            shows = self._situation(), frame.running, frame.auto, len(frame.sides), frame.snapshot.algorithm.name
            if shows != self._key_bar_shows:
                self._key_bar_shows = shows
                self._key_bar.redraw()

    def redraw(self) -> None:
        self._key_bar_shows = None
        self._show(self.state)

    def _situation(self) -> tuple[str | None, ...]:
        test, edited = "test" * self._workspace.is_test_play, "edited" * bool(self._workspace.editing)
        return self.state.panel, test, edited

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in _ONLY_IN or _ONLY_IN[action] in self._situation()

    def help_topics(self) -> tuple[Topics, Level | World | None]:
        topics: Topics = {"Watching": WATCHING, "Looking closer": PLAYING}
        if self._workspace.is_test_play:
            others = [key for key in PLAYING if key.action not in ("save_run", "app.edit")]
            topics |= {"Looking closer": others, "Testing your level": (*FROM_THE_EDITOR, *TEST_PLAY)}
        return topics, self.state.level

    def _label(self, binding: Binding) -> str:
        frame, racing = self.state.frame, len(self.state.frame.sides) > 1
        if binding.action == "toggle_running":
            return "Pause" if frame.running else "Run"
        if binding.action == "auto" and frame.auto:
            return ""
        if binding.action == "back_to_editor" and self.state.panel:  # esc closes that first
            return ""
        if binding.action == "toggle_agent":
            rival = rival_of(frame.snapshot.algorithm).title
            return "Side" if racing else {"Q-learning": "Q-learn", "MC prediction": "MC"}.get(rival, rival)
        return "" if binding.action == "toggle_both" and not racing else binding.description

    def _do(self, command: Command) -> None:
        self._playing.engine.do(command)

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

    def action_auto(self) -> None:
        self._do(Session.go_auto)

    def action_skip(self, by: int) -> None:
        self._do(lambda session: session.seek_episode(lambda episode: episode + by))

    def action_scale(self, by: float) -> None:
        self._do(lambda session: session.seek_episode(lambda episode: int(max(episode, 1) * by)))

    def action_furthest(self) -> None:
        self._do(Session.seek_furthest)

    def on_gauges_episode_clicked(self, message: Gauges.EpisodeClicked) -> None:
        def go(session: Session) -> str | None:
            run, furthest = session.mode.slot.run, session.mode.slot.timeline.furthest.history.episodes
            return session.seek_episode(lambda _: min(message.episode, furthest + (not run.algorithm.plans)))

        self._do(go)

    def action_run_until(self, what: str) -> None:
        state, mdp = self.state, self.state.frame.snapshot.mdp
        cell = state.world.space.cell_at(state.cursor)
        until = {"episode": {"episodes": 1}, "cell": {"cell": cell}}.get(what) or {"events": _EVENTS[what]}
        if state.frame.snapshot.algorithm.plans:
            self._do(Session.step if what == "episode" else lambda _: "A planner takes no steps.")
        elif (
            what != "episode"
            and not (mdp.entered == cell if what == "cell" else _EVENTS[what] >> mdp.event & 1)[mdp.live].any()
        ):
            self.notify(_NEVER[what])
        else:
            self._do(lambda session: session.go(until))

    def action_run_to_cell(self) -> None:
        self.action_run_until("cell")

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
        def chosen(algorithm: Algorithm | None) -> None:
            if algorithm:
                self._do(lambda session: session.choose(algorithm))

        frame = self.state.frame
        self.app.push_screen(
            AgentPicker(frame.snapshot.algorithm.name, frame.guests, look_of(self.app), self.state.world), chosen
        )

    def action_toggle_options(self) -> None:
        self._change(panel=None if self.state.panel == "options" else "options", typed="")

    action_close_options = action_toggle_options

    def action_choose_option(self, by: int) -> None:
        self.action_enter_option()
        self._change(row=self.state.row + by)

    def action_toggle_both(self) -> None:
        self._change(both=not self.state.both)

    def action_turn_option(self, by: int) -> None:
        option, both = self.state.option, self.state.both

        def turn(session: Session) -> str | None:
            value = value_of(option, session.mode.slot.run.current_options, session.world.drawn)
            return None if value is None else session.set_option(option.name, next_rung(option, value, by), both=both)

        self._do(turn)
        if self.state.typed:
            self._change(typed="")

    def action_type_option(self, char: str) -> None:
        self._change(typed=(self.state.typed + char)[:12] if char else self.state.typed[:-1])

    def action_enter_option(self) -> None:
        option, both, typed = self.state.option, self.state.both, self.state.typed
        if typed:
            self._change(typed="")
            try:
                value = option.read(typed)
                self._do(lambda session: session.set_option(option.name, value, both=both))
            except InputError as error:
                self.notify(str(error), severity="error")

    # Drawing a policy

    def action_draw_policy(self) -> None:
        self._do(start_drawing)
        start = self.state.frame.snapshot.world.space.place(self.state.frame.snapshot.mdp.starts[0])
        self._change(panel="policy", shows_key=True, view="value", cursor=start)

    def action_stop_drawing(self) -> None:
        self._change(panel=None)

    def action_draw_arrow(self, char: str) -> None:
        row, column = self.state.cursor
        self._do(lambda session: draw_arrow(session, (row, column), char or None))

    def action_set_policy(self, name: str) -> None:
        self._do(lambda session: session.set_option("policy", name))

    def action_save_policy(self) -> None:
        self._do(lambda session: save_policy(session, self._workspace.stem))

    # Looking

    def action_next_view(self) -> None:
        views = self.state.views
        self._change(view=views[(views.index(self.state.view) + 1) % len(views)])

    def action_toggle_key(self) -> None:
        state, on = self.state, not self.state.shows_key
        view = "q" if on and state.view not in ("q", "value", "route") else state.view
        self._change(shows_key=on, view=view)

    def action_toggle_inspector(self) -> None:
        frame = self.state.frame
        here = frame.snapshot.world.space.place(frame.state_of(frame.side))
        self._change(panel=None if self.state.panel == "inspector" else "inspector", cursor=here)

    action_close_inspector = action_toggle_inspector

    def action_point(self, direction: str) -> None:
        self.action_toggle_inspector()
        self.action_move_cursor(direction)

    def action_move_cursor(self, direction: str) -> None:
        (row, column), (down, right) = self.state.cursor, DIRECTIONS[direction]
        self._change(cursor=(row + down, column + right))

    action_move_pen = action_move_cursor

    def on_stage_cell_clicked(self, message: Stage.CellClicked) -> None:
        if self.state.panel == "policy":
            self._change(cursor=message.cell)
            self.action_draw_arrow("")
            return
        if message.side != self.state.frame.focus:
            self._do(Session.toggle_agent)
        self._change(panel="inspector", cursor=message.cell)

    # Taking it away

    def action_save_run(self) -> None:
        self._do(lambda session: save(session, self._workspace.stem))

    action_save_only_the_run = action_save_run

    async def action_save_level(self) -> None:
        await self.run_action("app.save_level")

    async def action_back_to_editor(self) -> None:
        await self.run_action("app.edit")

    def action_copy_command(self) -> None:
        try:
            command, caveat = repeat_command(self.state.frame, self._workspace.file, self._workspace.config)
        except InputError as error:
            self.notify(str(error), severity="error")
            return
        # The terminal is only asked to copy it, and never says whether it did.
        self.app.copy_to_clipboard(command)
        self.post_message(self.CommandCopied(command))
        where = "That went to the clipboard if your terminal allows it, and is printed when you quit."
        self.notify(f"{command}\n{where} {caveat}".strip())
