"""Scenarios side by side, the profile of the satisfied, and plans."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from analytics.networks.lights import (
    Board,
    Goal,
    Light,
    Lights,
    Measure,
    Plan,
    Scenario,
    read_lights,
)
from analytics.networks.lights.questions import goal_amount, goal_levers

from .. import figures, words
from ..tables import Column, Table
from ..theme import BAD, GOOD, GRID
from .wording import in_order, light_word, signed_points, state_word


def outcome_word(board: Board, measure: Measure) -> str:
    return state_word(board.objective, board.watched(board.objective.id, measure))


def scenarios_table(board: Board, settings: Lights, scenarios: Sequence[Scenario]) -> Table:
    """The objective, the areas and the shifted items, today and under each scenario."""
    today = read_lights(board, settings)
    moved = {id for scenario in scenarios for id in scenario.shifts}
    ids = [
        id
        for id in in_order(board)
        if (id in moved or board.network[id].parents) and not board.too_few(id)
    ]
    data = pd.DataFrame({"label": [board.network[id].name for id in ids]})
    data["today"] = [_cell(today[id]) for id in ids]
    columns: dict[str, Column] = {"label": "Rating", "today": "Today"}
    for number, scenario in enumerate(scenarios):
        shares = scenario.shares_on(board)
        data[f"scenario {number}"] = [_cell(today[id].at(shares[id])) for id in ids]
        columns[f"scenario {number}"] = scenario.name + " (a profile)" * bool(scenario.hard)
    return Table("Scenarios", data, columns)


def _cell(light: Light) -> str:
    shown = f"{words.percent(light.share)}\N{NO-BREAK SPACE}{light_word(light)}"
    change = signed_points(light.share - light.before)
    return shown if change == signed_points(0) else f"{shown} ({change})"


def scenarios_sentence(board: Board, measure: Measure, scenarios: Sequence[Scenario]) -> str:
    results = {s.name: board.what_if(s.shifts_on(board), measure) for s in scenarios if not s.hard}
    if not results or not board.movable:
        return f"{words.plural(len(scenarios), 'scenario')} saved."
    best = (max if measure == "positive" else min)(results, key=results.__getitem__)
    return (
        f"“{best}” {'does best, with' if len(results) > 1 else 'gives'} "
        f"{words.percent(results[best])} {outcome_word(board, measure)} against "
        f"{words.percent(board.what_if({}, measure))} today."
    )


def follow_up_sentence(wave: str, found: pd.DataFrame, state: str) -> str:
    top = found.iloc[0]
    if math.isnan(top.estimate):
        return f"{wave} has too few answers to say how it went."
    inside = top.conf_low <= top.planned <= top.conf_high
    verdict = "in line with" if inside else "above" if top.estimate > top.planned else "below"
    return (
        f"{wave} found {words.percent(top.estimate)} {state} "
        f"({words.interval(top.conf_low, top.conf_high, words.percent)}), "
        f"{verdict} the {words.percent(top.planned)} expected."
    )


def follow_up_table(wave: str, found: pd.DataFrame) -> Table:
    columns: dict[str, Column] = {
        "label": "Rating",
        "planned": ("Scenario", words.percent),
        "estimate": (f"Found in {wave}", words.percent),
        "conf_low": ("From", words.percent),
        "conf_high": ("To", words.percent),
        "base": ("Base", words.count),
    }
    return Table("Scenario and next wave", found, columns)


def profile_sentence(profile: pd.DataFrame, state: str) -> str:
    items = profile[profile.is_item]
    if items.empty:
        return "No item has enough answers to describe these riders."
    first = items.iloc[0]
    return (
        f"Riders who are {state} overall stand out most on “{first.label}”: "
        f"{words.percent(first.inside, 0)} of them are {first.state} there, against "
        f"{words.percent(first.others, 0)} of the others."
    )


def worded_profile(board: Board, profile: pd.DataFrame, measure: Measure) -> pd.DataFrame:
    """A profile with the ``state`` that each row counts, in words."""
    states = [state_word(board.network[id], board.watched(id, measure)) for id in profile.term]
    return profile.assign(state=states)


def profile_chart(profile: pd.DataFrame, state: str, measure: Measure) -> go.Figure:
    items = profile[profile.is_item]
    rows = np.arange(len(items))
    gaps = go.Scatter(
        x=np.column_stack([items.others, items.inside, rows * np.nan]).ravel(),
        y=rows.repeat(3),
        mode="lines",
        line={"color": GRID, "width": 4},
        hoverinfo="skip",
        showlegend=False,
    )
    own, other = (GOOD, BAD) if measure == "positive" else (BAD, GOOD)
    sides = (
        (items.inside, f"Riders who are {state} overall", own, "circle"),
        (items.others, "The others", other, "diamond"),
    )
    dots = [
        go.Scatter(
            x=shares,
            y=rows,
            mode="markers",
            name=figures.label(name, 60),
            marker={"color": colour, "size": 11, "symbol": symbol},
            hovertext=[words.percent(share) for share in shares],
            hoverinfo="text",
        )
        for shares, name, colour, symbol in sides
    ]
    counted = items.state.iloc[0] if items.state.nunique() == 1 else "in the state followed"
    axis = {"title": figures.label(f"Share {counted} with the item", 80), "tickformat": ".0%"}
    layout = figures.rows_layout(list(items.label), 26) | {"xaxis": axis | {"range": [-0.02, 1.02]}}
    return go.Figure([gaps, *dots], layout)


def profile_table(profile: pd.DataFrame, state: str) -> Table:
    columns: dict[str, Column] = {
        "label": "Rating",
        "state": "Share",
        "inside": (f"Among the {state}", words.percent),
        "everyone": ("Among everyone", words.percent),
        "others": ("Among the others", words.percent),
        "gap": ("Gap, points", signed_points),
    }
    return Table("Profile", profile, columns)


def plan_sentence(board: Board, goal: Goal, plan: Plan) -> str:
    state, amount = outcome_word(board, goal.measure), goal_amount(board, goal)
    today, result = words.percent(board.what_if({}, goal.measure)), words.percent(plan.achieved)
    work = f"improving {words.plural(len(plan.shifts), 'item')} at a cost of {_money(plan.cost)}"
    if goal.kind == "budget":
        if not plan.shifts:
            return f"A budget of {_money(amount)} buys no improvement on today's {today} {state}."
        return f"A budget of {_money(amount)} takes {today} {state} to {result}, by {work}."
    if not plan.feasible:
        return (
            f"{words.percent(amount)} {state} is out of reach within these limits. "
            f"The best attainable is {result}" + (f", by {work}." if plan.shifts else ".")
        )
    if not plan.shifts:
        return f"With {today} {state} today, {words.percent(amount)} is already met."
    return f"The cheapest way found from {today} to {result} {state} is {work}."


def plan_table(board: Board, goal: Goal, plan: Plan) -> Table:
    rows = []
    for lever, move in zip(goal_levers(board, goal), plan.moves, strict=True):
        if move:
            id, state = lever.node, board.watched(lever.node, goal.measure)
            now, then = board.baseline[id][state], plan.shifts[id][state]
            rows.append((board.network[id].name, now, then, then - now, 100 * move * lever.cost))
    columns: dict[str, Column] = {
        "label": "Item",
        "today": ("Today", words.percent),
        "planned": ("Planned", words.percent),
        "points": ("Points", signed_points),
        "cost": ("Cost", _money),
    }
    data = pd.DataFrame(rows, columns=list(columns))
    return Table("Plan", data.sort_values("points", key=abs, ascending=False), columns)


def _money(amount: float) -> str:
    """A cost in the user's own unit, whatever that is."""
    return words.number(amount, 0 if amount >= 1000 or not amount else 1 if amount >= 10 else 2)
