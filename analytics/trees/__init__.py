"""Rating trees: growing, diagnosing and pruning them, and forests of them."""

from .diagnostics import TreeDiagnostics, diagnose_tree
from .forest import Forest, grow_forest
from .growth import Node
from .settings import TreeSettings, tree_settings
from .tree import RatingTree, grow_tree, rating_tree

__all__ = [
    "Forest",
    "Node",
    "RatingTree",
    "TreeDiagnostics",
    "TreeSettings",
    "diagnose_tree",
    "grow_forest",
    "grow_tree",
    "rating_tree",
    "tree_settings",
]
