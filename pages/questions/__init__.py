"""Questions: the one review screen between a file and its results."""

from typing import Any

import dash_mantine_components as dmc

from workspace.view import View

from .._frame import page, remembered, slot
from . import files, first_look, labels, listing, review
from ._saving import TAB


@page(
    "/questions",
    "Questions",
    "Data",
    20,
    "What was read, and the few things to confirm.",
    needs_respondents=False,
)
def layout(view: View) -> list[Any]:
    tabs = {
        "All questions": listing.layout(view),
        "First look": first_look.layout(),
        "Flagged responses": slot("questions-flags"),
        "Waves": files.waves_layout(),
        "File and codebook": files.layout(),
    }
    bar = dmc.TabsList([dmc.TabsTab(name, value=name) for name in tabs], mb="md")
    panels = [dmc.TabsPanel(content, value=name) for name, content in tabs.items()]
    return [
        review.layout(),
        labels.layout(view),
        dmc.Tabs(
            [bar, *panels],
            id=TAB,
            value="All questions",
            keepMountedMode="display-none",
            **remembered(view),
        ),
    ]
