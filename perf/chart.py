"""A chart of each runtime's time on each model."""

BAND = 0.8  # the share of the distance between two models that their bars fill


def draw_chart(
    models: list[str], times: list[dict[str, float]], runtimes: list[str], path: str
) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 1 + 0.22 * len(models) * len(runtimes)), layout="constrained")
    axes = figure.subplots()
    thickness = BAND / len(runtimes)
    for order, runtime in enumerate(runtimes):
        timed = {place: row[runtime] for place, row in enumerate(times) if runtime in row}
        places = [place - BAND / 2 + (order + 0.5) * thickness for place in timed]
        bars = axes.barh(places, list(timed.values()), thickness, label=runtime, log=True)
        axes.bar_label(bars, fmt="%.1f", padding=3, fontsize=8)
    axes.set_yticks(range(len(models)), models)
    axes.set_xlabel("milliseconds for one run, on a logarithmic scale")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=len(runtimes), frameon=False)
    figure.savefig(path)
