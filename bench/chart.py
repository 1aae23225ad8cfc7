"""Draws docs/performance.svg from the ratios in the tables of docs/performance.md."""

import re

from matplotlib import pyplot

from harness.environment import ROOT

DOCS = ROOT / "docs"


def main() -> None:
    rows = re.findall(
        r"^\| ([^|]+) \|.*\| ([\d.]+)x \| ([\d.]+)x \|", (DOCS / "performance.md").read_text(), re.MULTILINE
    )
    names, ratios, goals = [row[0] for row in rows], [float(row[1]) for row in rows], [float(row[2]) for row in rows]
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "nilas", "font.family": "sans-serif"})
    figure, axes = pyplot.subplots(figsize=(9, 0.36 * len(rows) + 1), layout="constrained")
    colors = ["#1971c2" if ratio >= goal else "#e8890c" for ratio, goal in zip(ratios, goals, strict=True)]
    axes.barh(names, ratios, color=colors)
    axes.scatter(goals, names, marker="|", s=260, color="black", label="Goal", zorder=3)
    for name, ratio, goal in zip(names, ratios, goals, strict=True):
        axes.annotate(f"  {ratio:g}x", (max(ratio, goal), names.index(name)), va="center")
    axes.axvline(1, color="grey", linestyle=":", label="The fastest peer")
    axes.set(xlabel="Times as fast as the fastest peer", xlim=(0, max(ratios + goals) * 1.1))
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="center right", frameon=False)
    figure.savefig(DOCS / "performance.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
