"""Print, as JSON, how a survey file is read."""

import argparse
import json
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path)
    parser.add_argument("--codebook", type=Path, help="read it with a saved codebook")
    parser.add_argument("--labels", type=Path, help="a label sheet, for a file of bare codes")
    parser.add_argument("--sheet", help="the sheet of a workbook")
    parser.add_argument("--encoding", help="for example windows-1250")
    parser.add_argument("--separator", help="the character between cells")
    parser.add_argument(
        "--save-codebook", type=Path, metavar="FILE", help="accept the best guesses and save them"
    )


def run(arguments: argparse.Namespace) -> None:
    from analytics import read_survey
    from analytics.survey.overview import overview
    from workspace.limits import limits

    options = {
        name: getattr(arguments, name) for name in ("labels", "sheet", "encoding", "separator")
    }
    survey = read_survey(arguments.file, arguments.codebook, limits=limits(), **options)
    if arguments.save_codebook:
        survey.confirm().codebook.save(arguments.save_codebook)
    print(json.dumps(overview(survey), indent=1))
