"""`reloclab export`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from reloclab.errors import InputError, suggest


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folders", metavar="DIR", type=Path, nargs="+", help="results; a figure overlays several")
    parser.add_argument("file", metavar="FILE", type=Path, help="a .png, .svg or .pdf figure, or a .xlsx or .csv sheet")
    parser.add_argument("--quantity", default="performance", help="such as success or relocation_rate")
    parser.add_argument("--window", metavar="N", type=int, help="the checkpoints to smooth over")
    parser.add_argument("--decimal-comma", action="store_true", help="a CSV with 0,5 and semicolons")
    parser.add_argument("--width", metavar="CM", type=float, help="the figure's width")
    parser.add_argument("--height", metavar="CM", type=float, help="the figure's height")
    parser.add_argument("--font-size", metavar="POINTS", type=float, help="the size of its text")
    parser.add_argument("--dpi", metavar="N", type=int, help="a PNG's dots per inch")
    parser.add_argument("--greyscale", action="store_true", help="dashes and greys in place of colours")


def run(arguments: Namespace) -> None:
    from reloclab.experiments.export.spreadsheet import export_spreadsheet
    from reloclab.experiments.export.style import FigureStyle
    from reloclab.experiments.running.study import open_results
    from reloclab.experiments.storage.folder import OUTPUTS

    path, quantity, window = arguments.file, arguments.quantity, arguments.window
    studies = [open_results(folder) for folder in arguments.folders]
    if quantity not in studies[0].quantities:
        raise InputError(f'--quantity: unknown choice "{quantity}". {suggest(quantity, studies[0].quantities)}')
    if window is not None and window < 1:
        raise InputError(f"--window: must be 1 or more, not {window}")
    if any(path.resolve() == (folder / name).resolve() for folder in arguments.folders for name in OUTPUTS):
        raise InputError(f"{path}: this is one of the results' own files. Choose another name")
    if path.suffix.lower() in (".csv", ".xlsx"):
        if len(studies) > 1:
            raise InputError(f"{path}: a sheet holds one study")
        export_spreadsheet(studies[0], path, quantity, window or 1, arguments.decimal_comma)
    else:
        from reloclab.experiments.export.figures import save_curves

        given = {name: value for name in FigureStyle.model_fields if (value := getattr(arguments, name)) is not None}
        names = [folder.resolve().name for folder in arguments.folders]
        save_curves(studies, path, FigureStyle.parse(given), quantity, window, names)
