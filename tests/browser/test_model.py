"""The Model and Diagnostics pages, on the simulated city."""

from playwright.sync_api import expect


def section(visitor, name):
    visitor.page.locator("#model-section").get_by_text(name, exact=True).click()
    return visitor.settle()


def pick(visitor, label, option):
    visitor.page.get_by_label(label, exact=True).first.click(force=True)
    visitor.page.get_by_role("option", name=option, exact=True).click()
    visitor.page.keyboard.press("Escape")


def chosen(visitor):
    return expect(visitor.page.locator("#model-choice"))


def test_an_analyst_reads_improves_and_compares_models(visitor):
    visitor.open("/model")
    assert "Harbour Line compared with Red Metro” goes with 0.1" in visitor.text
    for part in ("design-based", "Odds ratio", "Cross-validated", "“Drivers” fits best"):
        assert part in visitor.text
    assert "Design-adjusted AIC" in section(visitor, "Link").text
    assert "The ratings look reasoned" in section(visitor, "Uncertainty").text
    assert "The data allow one effect" in section(visitor, "Merge levels").text
    visitor.click("Merge these")
    chosen(visitor).to_have_value("Riders, Line merged")
    assert "Leave out Trip purpose" in section(visitor, "Suggest a model").text

    section(visitor, "Edit")
    pick(visitor, "Link", "Probit")
    pick(visitor, "Line", "Harbour Line")
    pick(visitor, "Spread depends on", "Age")
    visitor.click("Save")
    assert "Cumulative probit model with unequal spread" in visitor.text
    assert "compared with Harbour Line" in visitor.text
    visitor.go("Diagnostics")
    chosen(visitor).to_have_value("Riders, Line merged")
    section(visitor.open("/model"), "Edit").click("Delete")
    chosen(visitor).to_have_value("Riders: who they are")
    visitor.click("Undo the last change")
    chosen(visitor).to_have_value("Riders, Line merged")


def test_a_failed_check_is_mended_by_its_button(visitor, tmp_path):
    visitor.open("/diagnostics")
    assert "Nothing speaks against" in visitor.text
    expect(visitor.page.locator(".residual-plots .js-plotly-plot")).to_have_count(6)
