"""A view as the subject of a briefing or a report."""

from components.reports.pack import Subject
from workspace.view import View


def subject_of(view: View) -> Subject:
    documents = view.project.documents
    return Subject(view.project.name, view.sample, lambda *which: documents.load(*which).value)
