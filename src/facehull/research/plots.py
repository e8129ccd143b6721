"""The curves of an evaluation."""

from pathlib import Path

from facehull.outputs.charts import chart
from facehull.research.protocols import Report


def plot_reports(reports: dict[str, Report], folder: Path) -> None:
    if report := reports.get("identification"):
        with chart(folder / "cmc.png", title="Identification", xlabel="rank", ylabel="share of probes") as panel:
            for system, figures in report.items():
                panel.plot(range(1, len(figures["cmc"]) + 1), figures["cmc"], label=system)
            panel.legend()
    if report := reports.get("verification"):
        with chart(
            folder / "roc.png", title="Verification", xlabel="different people accepted", ylabel="same person accepted"
        ) as panel:
            for system, figures in report.items():
                panel.plot(*figures["roc"], label=system)
            panel.legend()
    if report := reports.get("open_set"):
        with chart(
            folder / "open-set.png", title="Open set", xlabel="strangers named", ylabel="known people named right"
        ) as panel:
            for system, figures in report.items():
                if "curve" in figures:
                    panel.plot(*figures["curve"], label=system)
                else:
                    panel.plot(
                        figures["strangers_named"]["value"],
                        figures["known_right"]["value"],
                        "k*",
                        markersize=10,
                        label=system,
                    )
            panel.set_xscale("symlog", linthresh=1e-3)
            panel.legend()
