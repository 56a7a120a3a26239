"""Reads a plain CSV or Excel file into a survey."""

import io
from pathlib import Path

import chardet
import pandas as pd

from ..results import SurveyError
from .codebook import Codebook, Level, Question
from .frames import natural_order
from .survey import Survey
from .variables import distinct_answers

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "windows-1252", "windows-1250", "windows-1251"]


def read_survey(path: str | Path, codebook: str | Path | None = None) -> Survey:
    """Read a survey file. ``codebook`` reuses a saved one."""
    path = Path(path)
    try:
        answers = _table(path)
    except Exception as error:
        raise SurveyError(f"{path.name} could not be read as a table: {error}") from error
    if answers.empty:
        raise SurveyError(f"{path.name} has no rows of answers.")
    answers.columns = answers.columns.astype(str).str.strip()
    if codebook is not None:
        return Survey(answers, Codebook.model_validate_json(Path(codebook).read_bytes()))
    return Survey(answers, Codebook(questions=tuple(_question(answers[c]) for c in answers)))


def _table(path: Path) -> pd.DataFrame:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        table = pd.read_excel(path, engine="calamine", dtype=str, keep_default_na=False)
        return table.astype("category")
    raw = path.read_bytes()
    encoding = chardet.detect(raw, max_bytes=len(raw), include_encodings=ENCODINGS)["encoding"]
    return pd.read_csv(io.BytesIO(raw), encoding=encoding, dtype="category", keep_default_na=False)


def _question(column: pd.Series) -> Question:
    name = str(column.name)
    answers = sorted(filter(str.strip, distinct_answers(column)[1]), key=natural_order)
    numbers = pd.to_numeric(pd.Series(answers, dtype=str), errors="coerce").notna()
    if len(answers) > 12:
        return Question(name=name, label=name, kind="number" if numbers.all() else "text")
    levels = tuple(Level(label=answer, answers=(answer,)) for answer in answers)
    if numbers.sum() >= 4:
        return Question(name=name, label=name, kind="ordinal", role="item", levels=levels)
    return Question(name=name, label=name, kind="nominal", role="attribute", levels=levels)
