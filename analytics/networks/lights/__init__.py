"""A network as a manager uses it: lights, what-ifs, scenarios, profiles and plans."""

from .board import Board, NetworkBoard, Shifts
from .goals import Lever, Plan, seek_goal
from .questions import board_of, goal_plan, item_effects, profile
from .readings import Light, read_lights
from .riders import RidersBoard, riders_board
from .rules import LightRule, Measure
from .settings import Cost, Goal, Lights, Scenario
from .waves import WaveChange, follow_up, wave_change

__all__ = [
    "Board",
    "Cost",
    "Goal",
    "Lever",
    "Light",
    "LightRule",
    "Lights",
    "Measure",
    "NetworkBoard",
    "Plan",
    "RidersBoard",
    "Scenario",
    "Shifts",
    "WaveChange",
    "board_of",
    "follow_up",
    "goal_plan",
    "item_effects",
    "profile",
    "read_lights",
    "riders_board",
    "seek_goal",
    "wave_change",
]
