"""Questions: the one review screen between a file and its results."""

from typing import Any

import dash_mantine_components as dmc

from workspace.view import View

from .._frame import page, remembered, slot
from . import files, first_look, labels, listing, review
from ._saving import TAB


@page("/questions", "Questions", "Data", 20, "What was read, and the few things to confirm.")
def layout(view: View) -> list[Any]:
    tabs = {
        "list": ("All questions", listing.layout(view)),
        "look": ("First look", first_look.layout()),
        "flags": ("Flagged responses", slot("questions-flags")),
        "waves": ("Waves", files.waves_layout()),
        "files": ("File and codebook", files.layout()),
    }
    bar = dmc.TabsList([dmc.TabsTab(name, value=key) for key, (name, _) in tabs.items()], mb="md")
    panels = [dmc.TabsPanel(content, value=key) for key, (_, content) in tabs.items()]
    return [
        review.layout(),
        labels.layout(view),
        dmc.Tabs(
            [bar, *panels],
            id=TAB,
            value="list",
            keepMountedMode="display-none",
            **remembered(view),
        ),
    ]
