"""The report as one HTML file that needs no network and prints on A4."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader
from plotly.offline import get_plotlyjs

from ..briefing.charts import Chart, Rows
from ..briefing.exhibit import Exhibit
from ..figures import CONFIG, image_address
from ..theme import FONT

WIDTH, TALLEST = 680, 720
"""Pixels: what fits between the margins of a printed page."""


def webpage(title: str, basis: str, sections: Mapping[str, Sequence[Exhibit]]) -> bytes:
    loader = FileSystemLoader(Path(__file__).parent / "templates")
    environment = Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"figures": _figures, "image": image_address}
    page = environment.get_template("report.html").render(
        title=title,
        basis=basis,
        sections=sections.items(),
        plotly=get_plotlyjs(),
        config=CONFIG,
        width=WIDTH,
        font=FONT,
    )
    return page.encode()


def _figures(chart: Chart | None) -> list[Any]:
    """The chart, in as many parts as it takes for each to fit on a page."""
    figures = [chart.figure()] if chart else []
    if isinstance(chart, Rows) and (height := figures[0].layout.height) > TALLEST:
        figures = [
            part.figure() for part in chart.parts(max(len(chart.table) * TALLEST // height, 1))
        ]
    return [json.loads(figure.update_layout(width=WIDTH).to_json()) for figure in figures]
