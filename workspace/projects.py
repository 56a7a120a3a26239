"""Projects: a survey and its documents, belonging to one owner."""

import hashlib
import time
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal

import pandas as pd

from analytics import Survey, SurveyError
from analytics.examples import examples
from analytics.survey import Codebook, Frozen

from .database import engine, projects
from .documents import Documents, Saved
from .files import new_id, writing
from .settings import settings

SURVEY = "survey"
FIRST_EXAMPLE = "city"


class NoSuchProjectError(SurveyError):
    def __init__(self) -> None:
        super().__init__("This project does not exist, or it is not yours. Choose another one.")


class StoredSurvey(Frozen):
    """The document that makes a project's survey: a Parquet file of answers and its codebook."""

    version: Literal[1] = 1
    answers: str
    codebook: Codebook

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()

    def __hash__(self) -> int:
        return hash(self.fingerprint)


@dataclass(frozen=True)
class Project:
    id: str
    owner_id: str
    name: str
    example: str | None
    created: float

    @property
    def folder(self) -> Path:
        return settings().home / "projects" / self.id

    @property
    def documents(self) -> Documents:
        return Documents(self.id)

    def stored_survey(self) -> Saved[StoredSurvey]:
        return self.documents.load(SURVEY, StoredSurvey)

    def open_survey(self, stored: StoredSurvey) -> Survey:
        return _survey(self.folder / stored.answers, stored)

    def save_survey(self, survey: Survey, revision: int) -> None:
        """Store new answers. The earlier ones stay, so that the change can be undone."""
        stored = StoredSurvey(answers=f"{new_id()}.parquet", codebook=survey.codebook)
        with writing(self.folder / stored.answers) as scratch:
            survey.answers.to_parquet(scratch, index=False)
        self.documents.save(SURVEY, stored, revision)

    def save_codebook(self, codebook: Codebook, revision: int) -> None:
        self.documents.save(SURVEY, self.stored_survey().value.replace(codebook=codebook), revision)


def create_project(owner_id: str, name: str, survey: Survey) -> Project:
    project = Project(new_id(), owner_id, name, None, time.time())
    project.save_survey(survey, 0)
    return _listed(project)


def open_example(owner_id: str, name: str = FIRST_EXAMPLE) -> Project:
    """The owner's own copy of an example, made on first use."""
    for project in list_projects(owner_id):
        if project.example == name:
            return project
    example = examples()[name]
    project = Project(new_id(), owner_id, example.title, name, time.time())
    project.save_survey(example.survey(), 0)
    for document, value in example.documents().items():
        project.documents.save(document, value, 0)
    return _listed(project)


def open_project(owner_id: str, project_id: str) -> Project:
    with engine().connect() as connection:
        owned = projects.select().filter_by(id=project_id, owner_id=owner_id)
        row = connection.execute(owned).first()
    if row is None:
        raise NoSuchProjectError
    return Project(*row)


def list_projects(owner_id: str) -> list[Project]:
    """Newest first."""
    owned = projects.select().filter_by(owner_id=owner_id).order_by(projects.c.created.desc())
    with engine().connect() as connection:
        return [Project(*row) for row in connection.execute(owned)]


def _listed(project: Project) -> Project:
    """List a project last of all, so that a half-written one is never seen."""
    with engine().begin() as connection:
        connection.execute(projects.insert(), vars(project))
    return project


@lru_cache(maxsize=8)
def _survey(path: Path, stored: StoredSurvey) -> Survey:
    return Survey(_answers(path), stored.codebook)


@lru_cache(maxsize=8)
def _answers(path: Path) -> pd.DataFrame:
    return pd.read_parquet(path)
