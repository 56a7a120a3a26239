"""What a tab is looking at: the project, outcome, weight, wave and filter in its URL."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import parse_qs, urlencode

from pydantic import ValidationError

from analytics import Survey, SurveyError
from analytics.survey import Codebook, Condition, Sample, Selection

from .documents import Saved
from .projects import Project, StoredSurvey, list_projects, open_example, open_project
from .results import StoredResults


@dataclass(frozen=True)
class View:
    project: Project
    choices: dict[str, list[str]]
    """The URL's choices, where they differ from the codebook's. An empty weight means none."""

    @cached_property
    def saved(self) -> Saved[StoredSurvey]:
        return self.project.stored_survey()

    @property
    def codebook(self) -> Codebook:
        return self.saved.value.codebook

    @property
    def survey(self) -> Survey:
        return self.sample.survey

    @cached_property
    def selection(self) -> Selection:
        chosen: dict[str, Any] = {
            name: self.choices[name][0] or None
            for name in ("outcome", "weight", "wave")
            if name in self.choices
        }
        try:
            filters = [Condition.model_validate_json(f) for f in self.choices.get("filter", [])]
        except ValidationError:
            raise SurveyError(
                "The filter in this link is damaged. Open the project again."
            ) from None
        return Selection.default_for(self.codebook).replace(filters=tuple(filters), **chosen)

    @cached_property
    def sample(self) -> Sample:
        """The way to every result: an ``@analysis`` called on it is cached, or run as a job."""
        return StoredResults(self.project, self.saved.value).sample(self.selection)

    def query(self, **changes: str | list[str] | None) -> str:
        """The URL's query, with some choices changed; None restores a default."""
        choices = {"project": self.project.id} | self.choices | changes
        return "?" + urlencode({k: v for k, v in choices.items() if v is not None}, doseq=True)


def open_view(owner_id: str, query: str | None) -> View:
    """Without a project in the query, the owner's newest one, or else the example."""
    choices = parse_qs((query or "").removeprefix("?"), keep_blank_values=True)
    if "project" in choices:
        project = open_project(owner_id, choices["project"][0])
    else:
        project = next(iter(list_projects(owner_id)), None) or open_example(owner_id)
    shared = ("outcome", "weight", "wave", "filter")
    return View(project, {name: choices[name] for name in shared if name in choices})


def filter_text(condition: Condition) -> str:
    """A condition as it is written in the URL."""
    return condition.model_dump_json(exclude_defaults=True)
