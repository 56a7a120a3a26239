"""The forms under the graph: add a node, reuse a group, choose the objective."""

from typing import Any

from dash import Input, State, html
from dash.development.base_component import Component

from analytics import SurveyError
from analytics.networks import RATING_STATES, Network, edits
from analytics.networks.answers import node_for
from components import blocks
from workspace.view import View

from .._frame import panel, slot
from .._networks import chosen, network_of
from .forms import (
    CHOICE,
    Fields,
    Form,
    chance_nodes,
    columns_of,
    listed,
    names,
    open_node,
    submitted,
)

KINDS = {
    "table": "Typed shares or table",
    "weighted": "Group",
    "decision": "Decision",
    "utility": "Utility",
}
ADD, REUSE, ABOUT = Fields("add"), Fields("reuse"), Fields("about")


def shape_card(view: View, network: Network) -> Component:
    return blocks.card(
        "Change the network",
        blocks.folded("Add a node", _add_form(view, network)),
        blocks.folded("Reuse a group as a sub-network", _reuse_form(network)),
        blocks.folded("Name and objective", _about_form(network)),
    )


def _add_form(view: View, network: Network) -> Component:
    kinds = ({"question": "Survey question"} if columns_of(view) else {}) | KINDS
    question = (
        ADD.select("column", "Question", columns_of(view), w=260) if columns_of(view) else None
    )
    return blocks.controls(
        ADD.select("kind", "Kind", kinds, next(iter(kinds))),
        question,
        ADD.text("label", "Name"),
        ADD.text("states", "States, best first", ", ".join(RATING_STATES), w=220),
        ADD.select("child", "As a parent of", names(network.nodes), placeholder="Nothing yet"),
        ADD.button("Add node"),
    )


@submitted("add")
def add(form: Form) -> None:
    network = form.network
    if form["kind"] != "question":
        node = edits.new_node(network, form["label"], form["kind"], listed(form["states"]))
    elif form["column"]:
        node = node_for(form.view.codebook[form["column"]])
        node = node.replace(label=form["label"].strip() or node.label)
        form.view.survey.variable(form["column"])  # refuses a column that is still in doubt
    else:
        raise SurveyError("Choose the question to add.")
    network = edits.add_node(network, node, form["child"])
    form.save(network)
    open_node(network.nodes[-1].id)


def _reuse_form(network: Network) -> Component:
    groups = names(n for n in network.nodes if n.parents and n.kind not in ("decision", "utility"))
    return html.Div(
        [
            blocks.controls(
                REUSE.select("group", "Group", groups, w=260),
                REUSE.text("name", "Name of the copy"),
            ),
            slot("network-slots"),
            blocks.controls(
                REUSE.check("shared", "Keep the same weights in both", True),
                REUSE.button("Add the copy"),
            ),
        ],
        className="network-form",
    )


@panel("network-slots", Input(REUSE.id("group"), "value"), State(CHOICE, "value"))
def show_slots(view: View, group: str | None, choice: str) -> Any:
    network, columns = network_of(view, chosen(view, choice)), columns_of(view)
    below = network.ancestry([group]) if group in network.by_id and columns else set()
    return blocks.controls(
        *(
            REUSE.select(
                f"slot:{node.id}",
                f"In place of {node.name}",
                columns,
                placeholder="The same shares, typed",
                w=260,
            )
            for node in network.roots
            if node.id in below
        )
    )


@submitted("reuse")
def reuse(form: Form) -> None:
    if not form["group"]:
        raise SurveyError("Choose the group to reuse.")
    bound = {
        name.removeprefix("slot:"): form.view.codebook[column]
        for name, column in form.fields.items()
        if name.startswith("slot:") and column
    }
    form.save(
        edits.add_instance(
            form.network,
            form.fitted,
            form["group"],
            form["name"],
            bound,
            shared=bool(form["shared"]),
        )
    )


def _about_form(network: Network) -> Component:
    aims = {"raise": "More in its best state", "lower": "Fewer in its worst state"}
    return blocks.controls(
        ABOUT.text("name", "Name of the network", network.name),
        ABOUT.select("objective", "Objective", chance_nodes(network), network.objective, w=260),
        ABOUT.select("direction", "Aim", aims, network.direction, w=240),
        ABOUT.button("Save name and objective"),
    )


@submitted("about")
def describe(form: Form) -> None:
    states = form.network[form["objective"]].states
    form.save(
        form.network.replace(
            name=form["name"].strip() or form.network.name,
            objective=form["objective"],
            direction=form["direction"],
            state=None if form["direction"] == "raise" else states[-1],
        )
    )
