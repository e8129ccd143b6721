"""The curves of an evaluation."""

from pathlib import Path

from facehull.outputs.charts import chart
from facehull.research.protocols import Report

_CHARTS = {
    "identification": ("cmc.png", "Identification", "rank", "share of probes"),
    "verification": ("roc.png", "Verification", "different people accepted", "same person accepted"),
    "open_set": ("open-set.png", "Open set", "strangers named", "known people named right"),
}


def plot_reports(reports: dict[str, Report], folder: Path) -> None:
    for protocol in filter(reports.get, _CHARTS):
        name, title, across, up = _CHARTS[protocol]
        with chart(folder / name, title=title, xlabel=across, ylabel=up) as panel:
            for system, figures in reports[protocol].items():
                if "cmc" in figures:
                    panel.plot(range(1, len(figures["cmc"]) + 1), figures["cmc"], label=system)
                elif curve := figures.get("roc") or figures.get("curve"):
                    panel.plot(*curve, label=system)
                else:
                    point = figures["strangers_named"]["value"], figures["known_right"]["value"]
                    panel.plot(*point, "k*", markersize=10, label=system)
            if protocol == "open_set":
                panel.set_xscale("symlog", linthresh=1e-3)
            panel.legend()
