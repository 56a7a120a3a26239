"""Rating trees as sentences, drawings, charts and tables."""

from .drawing import tree_svg
from .sentences import headline
from .tables import leaves_table

__all__ = ["headline", "leaves_table", "tree_svg"]
