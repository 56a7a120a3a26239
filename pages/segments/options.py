"""The controls of the Segments page, and the settings they make."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, State, html
from dash.development.base_component import Component

from analytics.mixtures import MODELS
from analytics.trees import TreeSettings, tree_settings
from analytics.trees.diagnostics import BASELINES
from components import blocks
from workspace.view import View

from .._frame import remembered

NUMBERS: dict[str, dict[str, Any]] = {
    "max_depth": {"label": "Depth", "min": 0, "max": 6, "allowDecimal": False},
    "min_leaf": {"label": "Smallest segment", "min": 1, "step": 10, "allowDecimal": False},
    "alpha": {"label": "Significance level", "min": 0.001, "max": 1, "step": 0.01},
    "misfit_limit": {"label": "Misfit limit", "min": 0, "max": 1, "step": 0.01},
}
CHOICES = {
    "model": ("Baseline", {name: MODELS[name].label for name in BASELINES}),
    "criterion": ("Criterion", {"deviance": "Deviance", "dissimilarity": "Dissimilarity"}),
}
SOURCES = {"attributes": "Riders and trips", "items": "Item ratings", "both": "Both"}
CONTROLS = dict.fromkeys(("source", "predictors", *CHOICES, *NUMBERS), "value") | {
    "paper": "checked"
}
OPTIONS = [Input(f"segments-{name}", prop) for name, prop in CONTROLS.items()]
CURRENT_OPTIONS = [State(f"segments-{name}", prop) for name, prop in CONTROLS.items()]


def settings_of(options: tuple[Any, ...]) -> TreeSettings:
    """The settings behind the values of ``OPTIONS``. An emptied control keeps its default."""
    chosen = dict(zip(CONTROLS, options, strict=True))
    chosen["predictors"] = chosen["predictors"] or chosen["source"]
    return tree_settings(
        **{k: v for k, v in chosen.items() if k != "source" and v not in (None, "")}
    )


def predictor_picker(view: View, id: str, label: str, **props: Any) -> Component:
    usable = {
        question.name: question.label
        for question in view.codebook.questions
        if question.kind in ("ordinal", "nominal", "number")
        and not question.excluded
        and question.name not in (view.selection.outcome, view.selection.weight)
    }
    props.setdefault("value", [])
    return dmc.MultiSelect(
        id=id, label=label, data=blocks.options(usable), searchable=True, **props
    )


def options(view: View) -> Component:
    defaults, kept = TreeSettings(), remembered(view)
    source = dmc.SegmentedControl(
        id="segments-source",
        data=blocks.options(SOURCES),
        value="attributes" if view.sample.attributes else "items",
        **{"aria-label": "Split on"},
        **kept,
    )
    selects = [
        dmc.Select(
            id=f"segments-{name}",
            label=label,
            data=blocks.options(labels),
            value=getattr(defaults, name),
            allowDeselect=False,
            w=140,
            **kept,
        )
        for name, (label, labels) in CHOICES.items()
    ]
    numbers = [
        dmc.NumberInput(
            id=f"segments-{name}",
            value=getattr(defaults, name),
            debounce=400,
            w=135,
            **props,
            **kept,
        )
        for name, props in NUMBERS.items()
    ]
    # The list is kept for each outcome, because a predictor of one may be another.
    for_outcome = kept | {"persistence": f"{view.project.id} {view.selection.outcome}"}
    predictors = predictor_picker(
        view, "segments-predictors", "Split only on", w=440, **for_outcome
    )
    paper = dmc.Switch(
        id="segments-paper",
        label="The paper’s exact procedure",
        description="No correction for the search, and splits pruned for misfit",
        checked=False,
        **kept,
    )
    return html.Div(
        [
            blocks.controls(html.Span("Split on"), source),
            blocks.folded(
                "Options", blocks.controls(*selects, *numbers), blocks.controls(predictors, paper)
            ),
        ],
        className="segments-options",
    )
