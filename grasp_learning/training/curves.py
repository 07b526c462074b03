"""A run's losses and scores by epoch, as a table and as a plot."""

import csv
from pathlib import Path

from matplotlib.figure import Figure

from grasp_learning.training.checkpoint import History

_PANELS = {"loss": "training loss", "score": "validation score"}


def write(folder: Path, history: History) -> None:
    with (folder / "curves.csv").open("w", newline="", encoding="utf-8") as file:
        table = csv.DictWriter(file, history[0])
        table.writeheader()
        table.writerows(history)

    figure = Figure(figsize=(10, 4), layout="constrained")
    epochs = [row["epoch"] for row in history]
    for axes, (kind, title) in zip(figure.subplots(1, 2), _PANELS.items(), strict=True):
        for name in (name for name in history[0] if name.startswith(kind)):
            label = name.replace("$", r"\$")
            axes.plot(epochs, [row[name] for row in history], ".-", label=label)
            axes.legend()
        axes.set(xlabel="epoch", title=title)
    figure.savefig(folder / "curves.png")
