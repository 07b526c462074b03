"""A progress bar on standard error, shown only in a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial


@contextmanager
def progress_bar(title: str, total: int, shown: bool = True) -> Iterator[Callable[..., None]]:
    """Gives a function that takes the keywords of rich's `update`."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    hidden = not (shown and console.is_terminal)
    with Progress(console=console, transient=True, disable=hidden) as bar:
        yield partial(bar.update, bar.add_task(title, total=total))
