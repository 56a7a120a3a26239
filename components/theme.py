"""Colours and type, named once for pages, charts and reports."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
import plotly.io as pio

FONT = "Inter, system-ui, -apple-system, 'Segoe UI', Roboto, sans-serif"
INK = "#27303b"
"""Chart text in exactly this colour follows the dark theme (see assets/shell.css)."""
MUTED = "#8a94a1"
GRID = "rgba(138, 148, 161, 0.22)"
GOOD, BAD, NEUTRAL = "#2a74b4", "#c8552b", "#cfd3d8"
SERIES = (GOOD, "#e08a1e", "#2e9c84", "#a8599b", BAD, "#6fb3e0", "#77808c", "#b5a319")
DIVERGING = ("#b8431f", "#eda06f", NEUTRAL, "#7db3dc", "#1f5f9e")
"""Worst to best: orange to blue, which colour-blind readers can tell apart."""
LIGHTS = {"green": "#1e8a5a", "amber": "#d69400", "red": "#c6372f", "grey": MUTED}

MANTINE: dict[str, Any] = {
    "fontFamily": FONT,
    "primaryColor": "ride",
    "primaryShade": 7,
    "defaultRadius": "md",
    "colors": {
        "ride": [
            *("#eef5fb", "#dbe9f6", "#b3d1ec", "#88b7e2", "#64a1d9"),
            *("#4a90d0", "#2a74b4", "#1f5f9e", "#194f85", "#123c66"),
        ],
        "dark": [
            *("#e4e7eb", "#c5cbd3", "#a3acb8", "#8a94a1", "#444c58"),
            *("#363d47", "#2a303a", "#20252d", "#171b21", "#101317"),
        ],
    },
}

_AXIS = {
    "gridcolor": GRID,
    "zerolinecolor": MUTED,
    "linecolor": GRID,
    "automargin": True,
    "fixedrange": True,
    "ticks": "",
    "ticklabelstandoff": 6,
    "title": {"standoff": 10, "font": {"size": 13}},
}
pio.templates["ridelens"] = go.layout.Template(
    layout={
        "font": {"family": FONT, "size": 13, "color": INK},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "colorway": SERIES,
        "margin": {"l": 8, "r": 16, "t": 28, "b": 8},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"},
        "hoverlabel": {"bgcolor": "#1d232b", "font": {"color": "#ffffff", "family": FONT}},
        "modebar": {"bgcolor": "rgba(0,0,0,0)", "color": MUTED, "activecolor": GOOD},
        "bargap": 0.3,
    }
)
pio.templates.default = "ridelens"


def tint(colour: str, opacity: float) -> str:
    """See-through, so that ``INK`` can be read on it in both themes."""
    return "rgba({}, {}, {}, {})".format(*bytes.fromhex(colour[1:]), opacity)


def rating_colours(points: int) -> list[str]:
    """One colour for each point of a scale, worst first."""
    stops = np.array([list(bytes.fromhex(colour[1:])) for colour in DIVERGING])
    where = np.linspace(0, len(stops) - 1, points)
    channels = [np.interp(where, range(len(stops)), channel) for channel in stops.T]
    return ["#" + bytes(map(round, colour)).hex() for colour in zip(*channels, strict=True)]
