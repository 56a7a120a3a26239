"""The choice of link, by AIC."""

import numpy as np
import pandas as pd

from ...design import ModelSpec
from ...progress import report_progress
from ...survey import Sample, analysis
from ..fitting import fit_model
from ..links import LINKS
from .verdicts import Check, Remedy, too_few, weigh

DECISIVE_GAP = 6
"""Chance alone puts some other link this far ahead of the true one in up to about 5% of samples."""


@analysis(effort=15)
def compare_links(sample: Sample, spec: ModelSpec) -> pd.DataFrame:
    """The same model under each link, best first. Under sampling weights the AIC is adjusted."""
    rows = []
    for done, link in enumerate(LINKS.values()):
        report_progress(done / len(LINKS), "Fitting each link")
        fit = fit_model(sample, spec.replace(link=link.name))
        rows.append(
            {"term": link.name, "label": link.label, "loglik": fit.loglik, "aic": fit.aic}
            | {"design_based": fit.design_based, "current": link.name == spec.link}
        )
    table = pd.DataFrame(rows).sort_values("aic", kind="stable", ignore_index=True)
    return table.assign(aic_gap=table.aic - table.aic[0])


@analysis(effort=18)
def check_link(sample: Sample, spec: ModelSpec) -> Check:
    fit = fit_model(sample, spec)
    if unknown := too_few("link", fit):
        return unknown
    table = compare_links(sample, spec)
    if fit.aic - table.aic[0] <= DECISIVE_GAP * np.maximum(fit.design_effect, 1):
        return Check("link", "holds", table=table)
    remedy = Remedy("link", table.label[0], spec.replace(link=table.term[0]))
    status, size = weigh(fit, remedy)
    return Check("link", status, table=table, remedy=remedy, size=size)
