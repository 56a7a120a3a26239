"""Bare codes: which columns are ratings, and which codes are not points of the scale."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ...results import Floats
from ..codebook import Change, Choice, Doubt, Level
from ..variables import distinct_answers
from ..wording.vocabulary import plain
from .columns import Column, Point, correlation, mean_of_others
from .doubts import listing, names, subject
from .grids import shared_stems
from .kinds import SENTINELS

SMALL_FILE = 300
USUAL_SCALES = {(1, 4), (1, 5), (1, 7), (1, 10), (0, 10)}


@dataclass
class _Grid:
    columns: list[Column]
    low: int
    high: int
    skipped: tuple[int, ...] = ()
    """Codes whose best guess is no answer."""
    asked: tuple[int, ...] = ()
    """Codes to ask about, skipped or not."""
    unsure: tuple[Column, ...] = ()
    """The columns whose reading hangs on the answer."""


def find_ratings(columns: list[Column]) -> list[list[Column]]:
    """Mark the coded columns that are ratings, and return them in runs that share a scale."""
    codes = {c: _codes(c) for c in columns if c.bare and _could_be_rating(c)}
    stems = shared_stems(columns)
    runs = []
    for key, members in groupby(columns, lambda c: c in codes and (stems[c], _span(c)[1] > 8)):
        run = list(members)
        runs += _alike(run, codes, bool(key[0])) if key else []
    grids = [run for run in runs if len(run) >= 3]
    anchors = [codes[c] for run in grids for c in run] + [c.scores() for c in columns if c.family]
    anchors = anchors or [*codes.values()]
    tops = {_span(column)[1] for run in grids for column in run}
    for run in (run for run in runs if len(run) < 3):
        for column in run:
            others = [scores for scores in anchors if scores is not codes[column]][:60]
            general = mean_of_others(np.column_stack([codes[column], *others]))[:, 0]
            together = abs(correlation(codes[column], general))
            low, high = _span(column)
            moves = together > max(0.2, 2.5 / np.sqrt(max(column.answered, 1))) and high - low >= 3
            moves &= not column.says("counted")
            like_the_grids = high in tops and high >= 5 and together > 0.12
            if _is_named_rating(column) or moves or like_the_grids:
                grids.append([column])
    for column in (column for run in grids for column in run):
        column.family = "rating"
        column.update(kind="ordinal")
    return grids


def read_ends(runs: list[list[Column]], outcome: Column | None) -> list[Doubt]:
    """Give each run its scale, and ask about codes that may mean no answer."""
    ratings = [column for run in runs for column in run]
    clipped = {column: _codes(column) for column in ratings}
    verdict = (
        None if outcome is None else clipped.get(outcome) if outcome.bare else outcome.scores()
    )
    pools: dict[object, list[_Grid]] = defaultdict(list)
    for run in runs:
        beside = [] if len(run) >= 3 else [clipped[c] for c in ratings if c not in run][:60]
        grid = _test_ends(run, [clipped[c] for c in run] + beside, verdict, outcome)
        _set_scale(grid)
        if grid.asked:
            pools[
                grid.low, grid.high, bool(grid.skipped), run[0] if len(run) >= 3 else None
            ].append(grid)
    if len(pools) > 4:  # one answer serves grids that are coded alike
        for key in list(pools):
            pools[key[:3]] += pools.pop(key)  # type: ignore[index]
    return [_doubt(grids) for grids in pools.values()]


def order_categories(columns: list[Column]) -> None:
    """Among coded columns that are no ratings, find counts and ordered bands."""
    for column in (c for c in columns if c.bare and not c.family and len(c.points) > 2):
        if column.says("counted") and column.points[0].word.isdigit():
            column.update(kind="number", levels=())
        elif column.says("ordered"):
            column.update(kind="ordinal")


def read_categories(columns: list[Column], zero_is_blank: bool) -> list[Doubt]:
    """Ask about coded columns that are no ratings, where a code may mean no answer."""
    unsure, skipped = [], {}
    for column in (c for c in columns if c.bare and not c.family):
        coded = [point for point in column.points if point.code is not None]
        if column.is_mention:
            continue
        blanks = [] if column.says("service") else _outliers(column)
        if zero_is_blank and len(coded) > 2 and column.question.kind != "number":
            blanks += [point for point in coded if point.code == 0]
        if blanks:
            skipped[column] = tuple(answer for point in blanks for answer in point.answers)
            column.question = Change(columns=(), skip=skipped[column]).applied_to(column.question)
        asked_in_words = len(column.declared.text.split()) > 3 and len(column.points) > 2
        prefixed = bool(coded) and not coded[0].word[-1:].isalpha() and coded[0].word[0].isalpha()
        if blanks or asked_in_words or prefixed or column.question.kind == "ordinal":
            unsure.append(column)
    if not unsure:
        return []
    message = (
        f"{subject(unsure, 'holds', 'hold')} codes without words, which a label sheet can add."
    )
    choices = [Choice(label="Use the codes as they are")]
    if skipped:
        codes = listing(answer for answers in skipped.values() for answer in answers)
        restore = tuple(Change(columns=(c.name,), count=a) for c, a in skipped.items())
        message += f" Treat {codes} as no answer there?"
        choices = [
            Choice(label=f"Treat {codes} as no answer"),
            Choice(label="Keep every code", changes=restore),
        ]
    else:
        message += " Is every code a real answer, with bands such as age running from low to high?"
    return [Doubt(columns=names(unsure), message=message, choices=tuple(choices))]


def _outliers(column: Column) -> list[Point]:
    """Codes such as 9, 99 or -1 that stand apart from the run of the others."""
    coded = [point for point in column.points if point.code is not None]
    codes = [int(point.code or 0) for point in coded]
    top = max((c for c in codes if c not in SENTINELS), default=0)
    if top in (8, 9) and (inner := max((c for c in codes if c < 8), default=0)) in (
        2,
        3,
        4,
        5,
        6,
        7,
    ):
        gap = min(c for c in codes if c >= 8) - inner > 1
        top = inner if gap and not column.says("recommend") else top
    two_sided = bool(codes) and abs(min(codes) + top) <= 1 and 0 in codes and top <= 5
    return [p for p, c in zip(coded, codes, strict=True) if c > top or (c < 0 and not two_sided)]


def _span(column: Column) -> tuple[int, int]:
    outliers = _outliers(column)
    codes = [int(p.code) for p in column.points if p.code is not None and p not in outliers]
    return (min(codes), max(codes)) if codes else (0, 0)


def _is_named_rating(column: Column) -> bool:
    return any(map(column.says, ("overall", "satisfaction", "recommend", "rating", "importance")))


def _could_be_rating(column: Column) -> bool:
    low, high = _span(column)
    if (not 3 <= high <= 12 and not (low < 0 < high)) or column.is_mention:
        return False
    described = any(map(column.says, ("rider", "fieldwork", "wave"))) or (
        column.says("service") and len(plain(column.part).split()) == 1
    )
    return _is_named_rating(column) or not described or bool(column.stem)


def _raw(column: Column) -> Floats:
    """The sample's codes, without those that stand apart."""
    low, high = _span(column)
    by_answer = {a: p.code for p in column.points for a in p.answers if p.code is not None}
    places, answers = distinct_answers(column.sample)
    codes = np.array([*(by_answer.get(answer, np.nan) for answer in answers), np.nan])[places]
    return np.where((codes >= low) & (codes <= high), codes, np.nan)


def _codes(column: Column) -> Floats:
    """The sample's codes, without the ends that so often mean no answer."""
    codes, (low, high) = _raw(column), _span(column)
    suspect = ((codes == 0) & (low == 0) & (high < 9 or high > 10)) | (
        (codes == high) & (high in (6, 8, 11, 12))
    )
    return np.where(suspect, np.nan, codes)


def _alike(
    run: list[Column], codes: dict[Column, Floats], one_question: bool
) -> list[list[Column]]:
    """A run as one grid, less the columns that neither share its codes nor move with it."""
    if len(run) < 3:
        return [[column] for column in run]
    scores = np.column_stack([codes[column] for column in run])
    others = mean_of_others(scores)
    together = [abs(correlation(scores[:, i], others[:, i])) for i in range(len(run))]
    top = int(np.median([_span(column)[1] for column in run]))
    members = []
    for column, link in zip(run, together, strict=True):
        high = _span(column)[1]
        # In a small file nobody may have chosen the top point, or the code for no answer.
        near = abs(high - top) <= 1 and (one_question or column.answered < SMALL_FILE or top == 6)
        described = column.says("trip") or column.says("counted") or column.says("service")
        alike = high == top >= 5 and (not described or np.median(together) < 0.15)
        if (
            alike
            or (link > (0.2 if top > 3 else 0.3) and (near or high == top))
            or (near and column.stem and top >= 4)
        ):
            members.append(column)
    if len(members) < 3:
        return [[column] for column in run]
    return [members, *([column] for column in run if column not in members)]


def _test_ends(
    run: list[Column], scores: list[Floats], verdict: Floats | None, outcome: Column | None
) -> _Grid:
    spans = [_span(column) for column in run]
    low, high = min(span[0] for span in spans), max(span[1] for span in spans)
    codes = np.column_stack([_raw(column) for column in run])
    yardsticks = [mean_of_others(np.column_stack(scores))[:, : len(run)]]
    if verdict is not None and run != [outcome]:
        yardsticks.append(np.where([c is outcome for c in run], np.nan, verdict[:, None]))
    inner = np.where((codes > low) & (codes < high), codes, np.nan).ravel()
    slopes = [correlation(inner, yardstick.ravel()) for yardstick in yardsticks]

    def step(lower: int) -> float:
        """The weakest evidence, as a z-score, that the next code is a better rating."""
        found = [
            np.sign(s) * _step(codes, y, lower)
            for s, y in zip(slopes, yardsticks, strict=True)
            if abs(s) > 0.08
        ]
        return min(found, default=0.0)

    skipped, asked = [], []
    small = max(column.answered for column in run) < SMALL_FILE
    if high >= 11 and (low == 0 or high == 11):
        skipped = asked = list(range(11, high + 1))
        high = 10
    elif high > 4:
        rise = step(high - 1)
        doubtful = high == 6 and (small or rise < 2)
        outcome_stops = outcome is not None and outcome.bare and _span(outcome)[1] == high - 1
        if rise < (-3.5 if (max(low, 1), high) in USUAL_SCALES else -2) or (
            doubtful and (rise < 0 or outcome_stops)
        ):
            skipped, asked, high = [high], [high], high - 1
        elif doubtful:
            asked = [high]
    if low == 0 and high < 9:
        rise = step(0)
        if rise < -2 or (high in (5, 7) and rise < 2):
            skipped, asked, low = [0, *skipped], [0, *asked], 1
        elif high == 5:
            asked = [0, *asked]
    apart = sorted({int(point.code or 0) for column in run for point in _outliers(column)})
    if high >= 9 or any(column.says("recommend") and high > 7 for column in run):
        prefixed = run[0].points[0].word[0].isalpha()
        low, high = (
            0 if low == 0 or (run[0].says("recommend") and not prefixed) else 1,
            max(high, 10),
        )
    skipped, asked = [*skipped, *apart], [*asked, *apart]
    unsure = [c for c in run if skipped != asked or any(point.code in asked for point in c.points)]
    return _Grid(run, min(low, 1), high, tuple(skipped), tuple(asked), tuple(unsure))


def _step(codes: Floats, yardstick: Floats, lower: int) -> float:
    """The z-score of the yardstick's rise from one code to the next, clustered by respondent."""
    rise, influence = 0.0, np.zeros(len(codes))
    for sign, code in ((-1, lower), (1, lower + 1)):
        cells = (codes == code) & ~np.isnan(yardstick)
        if cells.any(axis=1).sum() < 4:
            return 0.0
        mean = yardstick[cells].mean()
        rise += sign * mean
        influence += sign * np.where(cells, yardstick - mean, 0).sum(axis=1) / cells.sum()
    return float(rise / max(np.sqrt(influence @ influence), 1e-9))


def _set_scale(grid: _Grid) -> None:
    for column in grid.columns:
        column.skip([point for point in column.points if point.code in grid.skipped])
        at = {point.code: point for point in column.points}
        spelt = re.sub(r"\d+$", lambda digits: f"{{:0{len(digits[0])}}}", column.points[0].word)
        spell = spelt.format if spelt[0].isalpha() else str
        codes = range(grid.low, grid.high + 1)
        levels = (
            at[c].level() if c in at else Level(label=spell(c), answers=(spell(c),)) for c in codes
        )
        unseen = [spell(c) for c in grid.skipped if spell(c) not in column.question.no_answer]
        column.update(levels=tuple(levels), no_answer=(*column.question.no_answer, *unseen))


def _doubt(grids: list[_Grid]) -> Doubt:
    columns = [column for grid in grids for column in grid.columns]
    asked = sorted({code for grid in grids for code in grid.asked})
    skipped = sorted({code for grid in grids for code in grid.skipped})
    low, high = min(grids[0].low, asked[0]), max(grids[0].high, asked[-1])

    def choice(codes: list[int]) -> Choice:
        changes = []
        for column in columns:
            spelt = {a: int(re.sub(r"^[A-Za-z]+", "", a)) for a in _whole(column)}
            skip = tuple(a for a, code in spelt.items() if code in codes and code not in skipped)
            count = tuple(a for a, code in spelt.items() if code in skipped and code not in codes)
            changes += (
                [Change(columns=(column.name,), skip=skip, count=count)] if skip or count else []
            )
        label = (
            f"Treat {listing(map(str, codes))} as no answer" if codes else "Every code is a rating"
        )
        return Choice(label=label, changes=tuple(changes))

    options = [skipped, asked, *([code] for code in asked if len(asked) <= 3), []]
    if high in skipped and high == grids[0].high + 1:
        why = f"{high} does not behave like a top rating"
    else:
        why = (
            f"{listing(map(str, asked))} may not be {'a rating' if len(asked) == 1 else 'ratings'}"
        )
    unsure = [c for grid in grids for c in grid.columns if c in grid.unsure]
    return Doubt(
        columns=names(unsure),
        message=f"{subject(unsure, 'runs', 'run')} from {low} to {high}, and {why}. "
        f"Treat {listing(map(str, asked))} as no answer?",
        choices=tuple(choice(list(codes)) for codes in dict.fromkeys(map(tuple, options))),
    )


def _whole(column: Column) -> list[str]:
    answers = [*column.question.no_answer, *(a for p in column.points for a in p.answers)]
    return [answer for answer in answers if re.fullmatch(r"[A-Za-z]{0,2}-?\d+", answer)]
