"""`rockslab.plot`: each function takes results, and returns matplotlib axes."""

from rockslab.present.flame import flame
from rockslab.present.load_curve import load_curve
from rockslab.present.scaling import bars, scaling, stacked
from rockslab.present.tail import tail
from rockslab.present.theme import one_legend, panels, use_theme
from rockslab.present.timeline import timeline
from rockslab.present.tree import tree
from rockslab.present.versus import ratios, versus

__all__ = [
    "bars",
    "flame",
    "load_curve",
    "one_legend",
    "panels",
    "ratios",
    "scaling",
    "stacked",
    "tail",
    "timeline",
    "tree",
    "versus",
]

use_theme()
