"""The `grasp` command."""

import signal
import sys

import typer

from grasp_bringup.commands import (
    bench,
    calibrate,
    collect,
    detect,
    doctor,
    evaluate,
    perceive,
    rectangles,
    report,
    synthesize,
    train,
    trial,
)

_INTERRUPTED = 130

app = typer.Typer(
    help="From an RGB-D frame to an empty table.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
benchmarks = typer.Typer(callback=bench.everything, invoke_without_command=True)
app.command("trial")(trial.trial)
app.command("perceive")(perceive.perceive)
app.command("report")(report.report)
app.command("detect")(detect.detect)
app.command("rectangles")(rectangles.rectangles)
app.command("calibrate")(calibrate.calibrate)
app.command("board")(calibrate.board)
app.command("doctor")(doctor.doctor)
app.command("synthesize")(synthesize.synthesize)
app.command("collect")(collect.collect)
app.command("train")(train.train)
app.command("evaluate")(evaluate.evaluate)
app.add_typer(benchmarks, name="bench")
benchmarks.command("clutter")(trial.clutter)
for part in (bench.detectors, bench.topics, bench.services, bench.commands):
    benchmarks.command()(part)


def main() -> None:
    """Turns every foreseen failure into one line on standard error and its exit code."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        code = app(sys.argv[1:] or ["--help"], prog_name="grasp", standalone_mode=False)
    except Exception as error:
        if not hasattr(error, "exit_code"):
            raise
        message = error.format_message() if hasattr(error, "format_message") else error
        print("grasp:", *str(message).split(), file=sys.stderr)
        code = error.exit_code
    if code == _INTERRUPTED:
        print("grasp: Interrupted.", file=sys.stderr)
    sys.exit(code)
