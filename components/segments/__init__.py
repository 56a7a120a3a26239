"""Rating trees as sentences, drawings, charts and tables."""

from .drawing import tree_svg
from .sentences import headline, leaf_sentences
from .tables import leaves_table

__all__ = ["headline", "leaf_sentences", "leaves_table", "tree_svg"]
