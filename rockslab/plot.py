"""`rockslab.plot`: each function takes results, and returns matplotlib axes."""

from rockslab.present.scaling import bars, scaling
from rockslab.present.tail import tail
from rockslab.present.theme import panels, use_theme
from rockslab.present.timeline import timeline
from rockslab.present.versus import versus

__all__ = ["bars", "panels", "scaling", "tail", "timeline", "versus"]

use_theme()
