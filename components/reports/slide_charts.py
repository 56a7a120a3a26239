"""The briefing's charts as native PowerPoint charts and tables."""

import io
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pptx.chart.data import CategoryChartData, XyChartData
from pptx.chart.xlsx import CategoryWorkbookWriter
from pptx.dml.color import RGBColor
from pptx.enum.chart import (
    XL_CHART_TYPE,
    XL_LABEL_POSITION,
    XL_LEGEND_POSITION,
    XL_MARKER_STYLE,
    XL_TICK_LABEL_POSITION,
    XL_TICK_MARK,
)
from pptx.enum.dml import MSO_LINE
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.oxml.ns import qn
from pptx.util import Pt
from xlsxwriter import Workbook

from .. import words
from ..briefing.charts import Bars, Chart, Matrix, Quadrant, Ratings, Trend
from ..figures import verdict_colours
from ..theme import BAD, GOOD, INK, MUTED, NEUTRAL, rating_colours
from .workbook import TEXT_STAYS_TEXT

Box = tuple[int, int, int, int]
"""Left, top, width and height."""

SIDES = {
    "top": XL_LABEL_POSITION.ABOVE,
    "bottom": XL_LABEL_POSITION.BELOW,
    "left": XL_LABEL_POSITION.LEFT,
    "right": XL_LABEL_POSITION.RIGHT,
}


def add_chart(slide: Any, box: Box, shown: Chart) -> None:
    match shown:
        case Bars():
            _bars(slide, box, shown)
        case Ratings():
            _ratings(slide, box, shown)
        case Trend():
            _trend(slide, box, shown)
        case Quadrant():
            _quadrant(slide, box, shown)
        case Matrix():
            rows = [[row.label, *row.cells] for row in shown.table.itertuples()]
            right = [False] + [True] * len(shown.headings)
            table = add_table(slide, box, ["", *shown.headings], rows, right)
            for row, marks in enumerate(shown.table["marks"], 1):
                for column, mark in enumerate(marks, 1):
                    if mark:
                        _fill(table.cell(row, column), "#c3d9ec" if mark > 0 else "#f0cdbf")


def add_table(
    slide: Any, box: Box, headings: Sequence[str], rows: list[list[str]], right: Sequence[bool]
) -> Any:
    box = _no_taller(box, 24 * (len(rows) + 1))
    table = slide.shapes.add_table(len(rows) + 1, len(headings), *box).table
    lengths = [
        min(max(map(len, [*heading.split(), *(row[c] for row in rows)])), 50) + 5
        for c, heading in enumerate(headings)
    ]
    for column, length in zip(table.columns, lengths, strict=True):
        column.width = box[2] * length // sum(lengths)
    for r, row in enumerate([headings, *rows]):
        for c, text in enumerate(row):
            cell = table.cell(r, c)
            cell.vertical_anchor = MSO_ANCHOR.MIDDLE
            cell.margin_top = cell.margin_bottom = Pt(1)
            _fill(cell, "#ffffff" if r % 2 else "#f3f4f6")
            paragraph = cell.text_frame.paragraphs[0]
            paragraph.alignment = PP_ALIGN.RIGHT if right[c] else PP_ALIGN.LEFT
            write(paragraph, text or " ", 10 if len(headings) > 8 else 12, INK).font.bold = r == 0
    return table


def write(paragraph: Any, text: str, size: int, colour: str | None = None) -> Any:
    run = paragraph.add_run()
    run.text, run.font.size = words.printable(text), Pt(size)
    if colour:
        run.font.color.rgb = _rgb(colour)
    return run


def _bars(slide: Any, box: Box, bars: Bars) -> None:
    table = bars.table
    data = _Categories.of(table["label"], {bars.title: table["estimate"] * bars.scale})
    chart = _across(slide, _no_taller(box, 70 + 80 * len(table)), XL_CHART_TYPE.BAR_CLUSTERED, data)
    low, high = bars.ends
    room = 0.3 * (high - low) or 1
    chart.value_axis.maximum_scale = high + room * (high >= 0)
    chart.value_axis.minimum_scale = low - room * (low < 0)
    title = bars.title + " (95% interval)" * bool(table["conf_low"].notna().any())
    write(chart.chart_title.text_frame.paragraphs[0], title, 12).font.bold = False
    series = chart.series[0]
    series.invert_if_negative = False
    colours = verdict_colours(table, bars.null)
    for point, row, colour in zip(series.points, table.itertuples(), colours, strict=True):
        _fill(point.format, colour)
        # A point that has its own format forgets the series' choice, and turns white when negative.
        shape = point.format._element
        shape.insert(1, shape.makeelement(shape.tag.replace("dPt", "invertIfNegative"), val="0"))
        span = words.interval(row.conf_low, row.conf_high, bars.write)
        span = "" if span == words.DASH else f"  ({span})"
        _name(point, bars.write(row.estimate) + span, XL_LABEL_POSITION.OUTSIDE_END)


def _ratings(slide: Any, box: Box, ratings: Ratings) -> None:
    shares = zip(*ratings.table["shares"], strict=True)
    data = _Categories.of(ratings.table["label"], dict(zip(ratings.levels, shares, strict=True)))
    box = _no_taller(box, 190 + 40 * len(ratings.table))
    chart = _across(slide, box, XL_CHART_TYPE.BAR_STACKED_100, data)
    chart.has_legend = True
    chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.TOP, False
    colours = rating_colours(len(ratings.levels))
    for series, colour in zip(chart.series, colours, strict=True):
        _fill(series.format, colour)
        numbers = series.data_labels
        numbers.show_value, numbers.number_format = True, '[<0.03]"";0%'
        numbers.font.size = Pt(12)
        numbers.font.color.rgb = _rgb("#ffffff" if sum(_rgb(colour)) < 420 else INK)


def _trend(slide: Any, box: Box, trend: Trend) -> None:
    lines = {trend.title: 100 * trend.table["estimate"]}
    if trend.target is not None:
        lines["Target"] = [100 * trend.target] * len(trend.table)
    chart = _chart(
        slide, box, XL_CHART_TYPE.LINE_MARKERS, _Categories.of(trend.table["term"], lines)
    )
    _scale(chart.value_axis, trend.title, trend.span)
    chart.category_axis.tick_label_position = XL_TICK_LABEL_POSITION.LOW
    for series, colour in zip(chart.series, (GOOD, MUTED), strict=False):
        series.smooth, series.format.line.color.rgb = False, _rgb(colour)
        series.format.line.width = Pt(2.5 if colour == GOOD else 1.25)
    values = chart.series[0]
    _dots(values, GOOD)
    numbers = values.data_labels
    numbers.show_value, numbers.number_format, numbers.position = True, "0.0", SIDES["top"]
    numbers.font.size = Pt(14)
    if trend.target is not None:
        target = chart.series[1]
        target.format.line.dash_style, target.marker.style = MSO_LINE.DASH, XL_MARKER_STYLE.NONE
        _name(target.points[0], "Target", SIDES["left"])


def _quadrant(slide: Any, box: Box, quadrant: Quadrant) -> None:
    data, (x, y) = XyChartData(), quadrant.points
    names = quadrant.names(box[2] // Pt(1) - 60, box[3] // Pt(1) - 60)
    # The longer series goes first, or LibreOffice leaves the shorter one out.
    kinds = [kind for kind, _ in Counter(quadrant.urgent).most_common()]
    members = [[i for i, urgent in enumerate(quadrant.urgent) if urgent == k] for k in kinds]
    for urgent, indices in zip(kinds, members, strict=True):
        series = data.add_series("Important and weak" if urgent else "Other items")
        for index in indices:
            series.add_data_point(x[index], y[index])
    chart = _chart(slide, box, XL_CHART_TYPE.XY_SCATTER, data)
    axes = (chart.category_axis, quadrant.across, x), (chart.value_axis, quadrant.upward, y)
    for (axis, title, values), span in zip(axes, quadrant.spans, strict=True):
        _scale(axis, title, span)
        axis.has_major_gridlines, axis.crosses_at = False, float(values.mean())
        axis.tick_label_position = XL_TICK_LABEL_POSITION.LOW
    for series, urgent, indices in zip(chart.series, kinds, members, strict=True):
        _dots(series, BAD if urgent else GOOD)
        for point, index in zip(series.points, indices, strict=True):
            if name := names[index]:
                _name(point, name[0], SIDES[name[1]])


class _Categories(CategoryChartData):
    """Chart data in whose embedded workbook a label such as "=1+1" is not a formula."""

    @classmethod
    def of(cls, labels: Iterable[str], series: dict[str, Iterable[float]]) -> "_Categories":
        data = cls()
        data.categories = [words.printable(label) for label in labels]
        for name, values in series.items():
            numbers = [float(value) if math.isfinite(value) else None for value in values]
            data.add_series(words.printable(name), numbers)
        return data

    @property
    def xlsx_blob(self) -> bytes:
        return _TextWriter(self).xlsx_blob


class _TextWriter(CategoryWorkbookWriter):
    @contextmanager
    def _open_worksheet(self, xlsx_file: io.BytesIO) -> Iterator[tuple[Any, Any]]:
        with Workbook(xlsx_file, TEXT_STAYS_TEXT) as workbook:
            yield workbook, workbook.add_worksheet()


def _chart(slide: Any, box: Box, kind: XL_CHART_TYPE, data: Any) -> Any:
    chart = slide.shapes.add_chart(kind, *box, data).chart
    chart.has_legend = chart.has_title = False
    chart.font.size = Pt(12)
    for axis in (chart.category_axis, chart.value_axis):
        axis.major_tick_mark, axis.format.line.color.rgb = XL_TICK_MARK.NONE, _rgb(MUTED)
    return chart


def _across(slide: Any, box: Box, kind: XL_CHART_TYPE, data: Any) -> Any:
    """Horizontal bars in reading order, with their numbers on them instead of an axis."""
    chart = _chart(slide, box, kind, data)
    chart.category_axis.reverse_order = True
    chart.category_axis.tick_label_position = XL_TICK_LABEL_POSITION.LOW
    # Left to themselves, slide programs drop every other label when rows are tight.
    axis = chart.category_axis._element
    skip = axis.makeelement(qn("c:tickLblSkip"), val="1")
    axis.insert_element_before(skip, "c:tickMarkSkip", "c:noMultiLvlLbl", "c:extLst")
    chart.value_axis.visible = chart.value_axis.has_major_gridlines = False
    chart.plots[0].gap_width, chart.plots[0].vary_by_categories = 45, False
    return chart


def _no_taller(box: Box, points: int) -> Box:
    return *box[:3], min(box[3], Pt(points))


def _scale(axis: Any, title: str, span: tuple[float, float]) -> None:
    axis.minimum_scale, axis.maximum_scale = span
    axis.major_gridlines.format.line.color.rgb = _rgb(NEUTRAL)
    write(axis.axis_title.text_frame.paragraphs[0], title, 12).font.bold = False


def _dots(series: Any, colour: str) -> None:
    series.marker.style, series.marker.size = XL_MARKER_STYLE.CIRCLE, 9
    series.marker.format.line.color.rgb = _rgb(colour)
    _fill(series.marker.format, colour)


def _name(point: Any, text: str, position: XL_LABEL_POSITION) -> None:
    frame = point.data_label.text_frame
    frame.word_wrap = False
    write(frame.paragraphs[0], text, 11)
    point.data_label.position = position


def _fill(shape: Any, colour: str) -> None:
    shape.fill.solid()
    shape.fill.fore_color.rgb = _rgb(colour)


def _rgb(colour: str) -> RGBColor:
    return RGBColor.from_string(colour[1:])
