import json

import numpy as np
import pytest

from tests.reading.simulated import ratings
from tests.support import shared


@pytest.fixture
def riders(tmp_path):
    frame = ratings(400, opt_out=6).assign(
        mode=np.arange(400) % 2 + 1, age=np.arange(400) % 60 + 16
    )
    frame.to_csv(tmp_path / "riders 2024.csv", index=False)
    return tmp_path / "riders 2024.csv"


def row(visitor, name):
    return visitor.page.locator(f'#questions-list .ag-row[row-id="{name}"]').last


def tab(visitor, name):
    visitor.page.get_by_role("tab", name=name).click()
    return visitor.settle()


def saved_codebook(visitor):
    with tab(visitor, "File and codebook").page.expect_download() as download:
        visitor.click("Save the codebook")
    codebook = json.loads(download.value.path().read_text("utf-8"))
    return codebook | {"questions": {q["name"]: q for q in codebook["questions"]}}


def test_a_real_grid_is_marked_in_one_step_and_takes_its_label_sheet(visitor):
    page = visitor.open().upload(shared("data/surveys/sfo_2018.csv")).page
    assert "14 questions run from 0 to 6" in visitor.text and "5 things to confirm" in visitor.text
    assert page.locator("#questions-outcome").input_value() == "Q7ALL"
    assert page.locator("#questions-weight").input_value() == "WEIGHT"
    visitor.choose("questions-pick", "Q7")
    marked = page.locator("#questions-editor .mantine-Pill-label").all_inner_texts()
    assert sorted(marked) == ["0", "6", "BLANK"]
    assert "4 things to confirm" in visitor.click("Save changes").text

    visitor.upload(shared("data/surveys/sfo_2018_codebook.xlsx"), "questions-labels")
    assert "describes 95 of the 95 columns" in visitor.text
    assert "to confirm. The best" not in visitor.click("Use these labels").text
    assert "“1 Unacceptable” is worst" in visitor.text
    assert "Long term parking lot shuttle" in tab(visitor, "First look").text
    visitor.click("See the briefing")
    assert "/briefing" in page.url


def test_doubts_edits_and_undo(visitor, riders):
    page = visitor.open().upload(riders).page
    assert "is not confirmed yet" in tab(visitor, "First look").text
    page.get_by_label("Every code is a rating").check()
    visitor.click("The other way round")
    assert "“5” is worst" in visitor.text
    assert page.get_by_label("Every code is a rating").is_checked()
    assert "“1” is worst" in visitor.click("Undo").text
    tab(visitor.click("Apply"), "All questions")

    row(visitor, "staff").get_by_text("Staff", exact=True).click()
    editor = visitor.settle().page.locator("#questions-editor")
    editor.get_by_label("Label", exact=True).fill("<b>Our people</b>")
    editor.get_by_text("Reorder, relabel or merge").click()
    editor.get_by_label("Label of 2").fill("1")
    visitor.click("Save changes")
    assert "<b>Our people</b>" in row(visitor, "staff").inner_text()
    page.locator("#questions-find").fill("age")
    row(visitor, "age").get_by_text("Age", exact=True).click()
    visitor.settle().page.get_by_label("Bands start at").fill("25; 65")
    visitor.click("Save changes")

    questions = saved_codebook(visitor)["questions"]
    assert [level["answers"] for level in questions["staff"]["levels"]] == [
        ["1", "2"],
        ["3"],
        ["4"],
        ["5"],
        ["6"],
    ]
    assert questions["age"]["cuts"] == [25, 65]


def test_pasted_labels_a_second_wave_and_another_separator(visitor, riders, tmp_path):
    page = visitor.open().upload(riders).page
    if not page.locator("#questions-pasted").is_visible():
        page.get_by_text("Give the codes their words").click()
    page.locator("#questions-pasted").fill("mode\t1\tBus\nmode\t2\tTram")
    visitor.click("Preview").click("Use these labels")

    (tmp_path / "riders 2025.csv").write_text(riders.read_text().replace("safety", "Q4Safety"))
    tab(visitor, "Waves").upload(tmp_path / "riders 2025.csv", "questions-wave-file")
    assert "2 waves: 2024 (400) and 2025 (400)" in visitor.text
    assert "Q4Safety as safety" in visitor.text
    assert [v["label"] for v in saved_codebook(visitor)["questions"]["mode"]["levels"]] == [
        "Bus",
        "Tram",
    ]

    visitor.click("Undo")
    page.get_by_label("Separator of").first.click()
    page.get_by_role("option", name="Semicolon").click()
    assert "1 column from" in visitor.click("Read it again").text
    assert "8 columns from" in visitor.click("Undo").text
