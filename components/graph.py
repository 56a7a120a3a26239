"""The one wrapper of dash-cytoscape. ``assets/graph.js`` adds the theme and works the buttons."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import quote
from uuid import uuid4

import dash_cytoscape as cyto
from dash import html
from dash.development.base_component import Component

from .theme import FONT, GOOD, MUTED

Element = dict[str, Any]
BUTTONS = {"in": "Zoom in", "out": "Zoom out", "fit": "Fit", "image": "Download image"}
STYLE: list[dict[str, Any]] = [
    {
        "selector": "node",
        "style": {
            "shape": "round-rectangle",
            "corner-radius": 8,
            "width": "data(width)",
            "height": "data(height)",
            "border-width": 1,
            "border-color": MUTED,
        },
    },
    {"selector": "node[image]", "style": {"background-width": "100%", "background-height": "100%"}},
    {"selector": "node[colour]", "style": {"border-color": "data(colour)", "border-width": 2}},
    {
        "selector": "edge",
        "style": {
            "curve-style": "bezier",
            "width": "data(width)",
            "line-color": MUTED,
            "target-arrow-color": MUTED,
            "target-arrow-shape": "triangle",
        },
    },
    {
        "selector": "[label]",
        "style": {
            "label": "data(label)",
            "font-family": FONT.replace("'", ""),
            "font-size": 13,
            "text-valign": "center",
            "text-wrap": "wrap",
            "text-max-width": 150,
        },
    },
]
SELECTED = [
    {"selector": "node:selected", "style": {"border-color": GOOD, "border-width": 4}},
    {"selector": "edge:selected", "style": {"line-color": GOOD, "target-arrow-color": GOOD}},
]


def node(
    id: str,
    width: float,
    height: float,
    *,
    svg: str | None = None,
    at: tuple[float, float],
    classes: str = "",
    **data: Any,
) -> Element:
    """A card that shows ``svg`` (see ``picture``) or a ``label``; ``colour`` is its border's."""
    image = {} if svg is None else {"image": "data:image/svg+xml;utf8," + quote(svg)}
    content = {"id": id, "width": width, "height": height} | image | data
    return {"data": content, "classes": classes, "position": {"x": at[0], "y": at[1]}}


def edge(source: str, target: str, width: float = 1.5, classes: str = "", **data: Any) -> Element:
    ends = {"id": f"{source}→{target}", "source": source, "target": target}
    return {"data": ends | {"width": width} | data, "classes": classes}


def picture(width: float, height: float, content: str, sharpness: int = 1) -> str:
    """An SVG document. In a graph, whatever it draws in the theme's INK follows the dark theme."""
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width * sharpness:g}" '
        f'height="{height * sharpness:g}" viewBox="0 0 {width:g} {height:g}" '
        f'font-family="{FONT}">{content}</svg>'
    )


def graph(
    id: str,
    elements: Sequence[Element],
    description: str,
    *,
    size: dict[str, Any],
    style: Sequence[dict[str, Any]],
    **props: Any,
) -> Component:
    """A zoomable graph. A tap sets ``tapNodeData`` or ``tapEdgeData`` of the component ``id``.

    ``size`` is CSS, ``style`` adds Cytoscape rules, and screen readers read out ``description``.
    """
    canvas = cyto.Cytoscape(
        id=id,
        elements=list(elements),
        layout={"name": "preset", "padding": 8},
        stylesheet=[*STYLE, *style, *SELECTED],
        style={"width": "100%"} | size,
        className="graph-canvas",
        **{"minZoom": 0.1, "maxZoom": 4, "autoRefreshLayout": False} | props,
    )
    buttons = [html.Button(text, value=name) for name, text in BUTTONS.items()]
    return html.Div(
        [
            html.Div(buttons, className="graph-buttons"),
            html.Div(canvas, role="img", **{"aria-label": description}),
        ],
        className="graph",
        # A reused graph would keep its old places and lose the rules that graph.js added.
        key=uuid4().hex,
    )
