"""The `grasp` command."""

import sys

import typer

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.callback()
def _grasp() -> None:
    """From an RGB-D frame to an empty table."""


def main() -> None:
    """Turns every foreseen failure into one line on standard error and its exit code."""
    try:
        sys.exit(app(standalone_mode=False))
    except Exception as error:
        if not hasattr(error, "exit_code"):
            raise
        message = error.format_message() if hasattr(error, "format_message") else error
        print("grasp:", *str(message).split(), file=sys.stderr)
        sys.exit(error.exit_code)
