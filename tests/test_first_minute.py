"""What a session does and says when it is left alone."""

from itertools import pairwise

import pytest
from pacing import left_alone, sentence

import gridtui
from gridtui.agents.catalogue import ALGORITHMS
from gridtui.draw.layout import Detail
from gridtui.runtime.run import Run
from gridtui.runtime.timeline import Moment
from gridtui.session.config import SessionConfig, opening_agents
from gridtui.session.director import READING
from gridtui.session.framing import frame_of
from gridtui.session.session import Session
from gridtui.session.store import Store
from gridtui.usercode.finding import find_algorithm
from gridtui.world.bundled import bundled
from gridtui.world.generate import generate
from gridtui.world.mdp import FELL, WON

from helpers import Q_RULE, written


def session_of(level, agents="", **options):
    level = gridtui.load(written("level.txt", level) if "S" in level else level)
    algorithms = map(find_algorithm, agents.split(",")) if agents else opening_agents(level)
    return Session(level, SessionConfig([(each, {"seed": 1} | options) for each in algorithms]), Store())


def practised(level, agents="", episodes=500, **options):
    session = session_of(level, agents, **options)
    session.mode.slot.run.compile()
    session.advance(10**7, episodes=episodes)
    session.pause()
    return session


def test_the_story_of_the_cliff(monkeypatch):
    session = session_of("cliff")
    scenes = {scene.topic: scene.frame for scene in left_alone(session, monkeypatch)}
    assert list(scenes) == [
        "opening",
        "fall",
        "rewards",
        "numbers",
        "update",
        "search",
        "goal",
        "spread",
        "chart",
        "route",
    ]
    fall, goal = scenes["fall"].snapshot, scenes["goal"].snapshot
    assert (fall.step.event, fall.falls, goal.step.event, goal.wins) == (FELL, 1, WON, 1)
    assert sentence(session, scenes["fall"]) == "Ouch! That move earned -100, and its guess for it drops from 0 to -10."
    assert f"a goal after {goal.steps:,} steps" in sentence(session, scenes["goal"])
    assert sentence(session) == "Following its arrows takes 11 steps and scores -11. No route scores more."
    session.pace.hold(0)
    session.tick()
    assert frame_of(session).running and not frame_of(session).is_blur


@pytest.mark.parametrize("level", bundled())
def test_every_level_tells_its_story_in_about_a_minute_and_learns_what_it_would_have(level, monkeypatch):
    session = session_of(level)
    scenes = left_alone(session, monkeypatch, limit=70)
    assert all(later.began - scene.began >= READING - 0.01 for scene, later in pairwise(scenes))
    assert all(0 < len(sentence(session, scene.frame)) <= 78 for scene in scenes)
    for slot in session.mode.shown:
        straight = Run(slot.run.world, slot.run.algorithm, {"seed": 1})
        straight.advance(session.mode.slot.run.steps)
        assert (straight.setup.block == slot.run.setup.block).all()


@pytest.mark.parametrize(
    ("level", "agents", "options", "ending"),
    [
        ("SG", "", {}, "takes 1 step and scores -1. No route scores more."),
        ("S.#G", "", {}, "not settled on a route"),
        ("S..", "", {}, "Each number is its guess"),
        ("cliff", "", {"alpha": 0}, "not settled on a route"),
        ("cliff", "value-iteration", {}, "takes 11 steps and scores -11. No route scores more."),
        ("cliff", "sarsa", {}, "takes 13 steps and scores -13, but the best scores -11."),
        ("teleports", "", {}, "go round and round"),
        (generate("blank", (200, 200)), "", {"alpha": 0}, "not settled on a route"),
    ],
    ids=["tiny", "cut off", "no goal", "never learns", "planner", "not the best", "loop", "big"],
)
def test_any_run_comes_to_a_true_ending(level, agents, options, ending, monkeypatch):
    session = session_of(level, agents, **options)
    left_alone(session, monkeypatch, limit=70)
    assert ending in sentence(session)


def test_a_users_rule_is_called_once_for_each_step(monkeypatch):
    calls = "open('calls', 'a').write('x'); return"
    session = session_of("S.....|......|.....G", written("rule.py", Q_RULE.replace("return", calls)))
    scenes = left_alone(session, monkeypatch)
    with open("calls") as file:
        assert len(file.read()) == session.mode.slot.run.steps
    assert "your rule" in sentence(session, next(scene.frame for scene in scenes if scene.topic == "numbers"))


@pytest.mark.parametrize(
    ("view", "detail", "gamma", "words"),
    [
        ("q", Detail.Q, 1, "score still to come going that way."),
        ("q", Detail.VALUES, 1, "score still to come from there."),
        ("q", Detail.Q, 0.9, "that way; later rewards count for less"),
        ("value", Detail.VALUES, 0.9, "from there; later rewards count less"),
        ("q", Detail.ARROWS, 1, "Each arrow"),
        ("route", Detail.VALUES, 1, "Each arrow"),
        ("route", Detail.PIXELS, 1, "The shade"),
        ("visits", Detail.VALUES, 1, "how many moves"),
        ("r-matrix", Detail.VALUES, 1, "the reward for a move"),
    ],
)
def test_the_numbers_are_explained_as_they_are_shown(view, detail, gamma, words):
    session = session_of("cliff", gamma=gamma)
    assert words in sentence(session, frame_of(session)._replace(topic="numbers"), detail, view=view)


def test_a_route_is_judged_at_the_agents_own_gamma():
    assert sentence(practised("patience")).endswith("15 steps and scores 30, like the best route.")
    assert sentence(practised("patience", gamma=0.8)).endswith("3 steps and scores 10, like the best route.")


def test_a_sentence_about_a_moment_goes_when_the_moment_has():
    session = practised("cliff", episodes=3)
    for topic in "fall", "goal", "change":
        assert sentence(session, frame_of(session)._replace(topic=topic)).startswith("Each number")


def test_a_long_seek_is_made_in_slices_and_can_be_stopped_with_the_racers_level():
    session = session_of("cliff", "q-learning,sarsa")
    session.seek(Moment(episodes=10**12))
    session.tick()
    assert frame_of(session).seeking
    session.step()
    while frame_of(session).seeking:
        session.tick()
    one, other = (slot.run for slot in session.mode.shown)
    assert 0 < one.steps == other.steps


def test_a_reset_in_the_past_keeps_the_level_as_it_was_last_edited():
    session = practised("S..G", episodes=5)
    session.set_level(edited := gridtui.parse("S.XG"))
    session.seek(Moment(0))
    assert frame_of(session).snapshot.level != edited
    session.reset()
    assert frame_of(session).snapshot.level == edited


@pytest.mark.parametrize("level", bundled())
def test_an_agent_that_a_description_names_is_on_show_or_has_its_key_named(level):
    level = gridtui.load(level)
    shown = [each.title.lower() for each in opening_agents(level)]
    for title in (each.title.lower() for each in ALGORITHMS.values()):
        assert title not in level.about.lower() or title in shown or "press a " in level.about.lower()
