"""Latency against load."""

from matplotlib.axes import Axes

from rockslab.analyse.rate_search import RateSearch
from rockslab.present import plotted, theme
from rockslab.present.scaling import draw_spread


def load_curve(search: RateSearch, *, ax: Axes | None = None) -> Axes:
    """The searched percentile and the median at each rate tried, with the limit and the answer."""
    ax = ax or theme.panels()[0]
    rates = sorted(search.tried)
    for number, percentile in enumerate(dict.fromkeys([search.percentile, 50])):
        estimates, style = [search.latency(rate, percentile) for rate in rates], theme.style(number)
        ax.plot(rates, [e.value for e in estimates], label=f"p{percentile:g}", **style)
        places = [{"series": f"p{percentile:g}", "rate_per_s": rate} for rate in rates]
        plotted.keep_estimates(ax, list(zip(places, estimates, strict=True)))
        draw_spread(ax, rates, estimates, style["color"])
    ax.axhline(search.limit_ns, color=theme.GREY, linestyle="--", linewidth=0.8, label="limit")
    if search.rate:
        ax.axvline(search.rate, color="black", linestyle=":", linewidth=0.8, label="highest rate")
    ax.set(yscale="log", xlabel="Offered load", ylabel="Response time")
    ax.set_xlim(0, search.capacity.value * 1.02)
    theme.show_units(ax.xaxis, "ops_per_s")
    theme.show_units(ax.yaxis, "latency_ns")
    ax.legend()
    return ax
