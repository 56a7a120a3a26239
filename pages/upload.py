"""Upload: the drop area, the examples and the user's projects."""

from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, ctx, html

from analytics import read_survey
from analytics.examples import examples
from components import blocks
from workspace.projects import create_project, open_example
from workspace.uploads import uploaded_file
from workspace.view import View

from ._frame import action, go_to, page


@page("/", "Upload", "Data", 10, "Drop in a satisfaction survey to see what to fix first.")
def layout(view: View) -> list[Any]:
    cards = [
        blocks.card(
            example.title,
            html.P(example.description),
            dmc.Button("Open", id={"type": "example", "name": name}, variant="light"),
        )
        for name, example in examples().items()
    ]
    return [
        blocks.dropzone("survey-file", "Drop a survey file here, or choose one", "CSV or Excel"),
        blocks.columns(*cards),
    ]


@action(Input("survey-file", "data"))
def read_upload(view: View, upload_id: str) -> None:
    owner = view.project.owner_id
    path = uploaded_file(owner, upload_id)
    project = create_project(owner, path.stem, read_survey(path))
    go_to("/questions", f"?project={project.id}")


@action(Input({"type": "example", "name": ALL}, "n_clicks"))
def show_example(view: View, _clicks: list[int]) -> None:
    name = ctx.triggered_id["name"]
    go_to(examples()[name].opens, f"?project={open_example(view.project.owner_id, name).id}")
