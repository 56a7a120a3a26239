"""Edits of a network's structure. Each returns a new network, or refuses with the reason."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..results import Floats, SurveyError
from ..survey import Question
from .answers import node_for
from .fills import check_size
from .network import Network, Node, NodeKind, unmapped
from .structure import unused
from .tables import full_table, is_mixture, maps_of, transfer_of, weights_of


def add_node(network: Network, node: Node, child: str | None = None) -> Network:
    """Add a node under an id that is free, as a parent of ``child`` if one is given."""
    node = node.replace(id=unused(node.id, network.by_id))
    network = network.with_nodes(node)
    return network if child is None else link(network, node.id, child)


def new_node(label: str, kind: NodeKind, states: Sequence[str], source: str = "expert") -> Node:
    """A node with no column, whose numbers are even until others are typed."""
    if not label.strip():
        raise SurveyError("Give the node a name.")
    numbers: dict[str, Any] = {
        "table": {"rows": [[1 / len(states) for _ in states]]},
        "weighted": {"source": source},
        "decision": {"ordered": False},
        "utility": {"states": (), "values": [0.0]},
    }[kind]
    return Node(id=label.strip(), label=label.strip(), kind=kind, **{"states": states} | numbers)


def remove_node(network: Network, id: str) -> Network:
    if id == network.target[0]:
        raise SurveyError(f"“{network[id].name}” is the objective. Choose another one first.")
    for child in network.children(id):
        network = unlink(network, id, child.id)
    return network.replace(nodes=[node for node in network.nodes if node.id != id])


def link(network: Network, parent: str, child: str, mapped: Sequence[Any] = ()) -> Network:
    """``mapped`` gives each state of the parent as a mix of a weighted child's states."""
    maps = {parent: mapped} if len(mapped) else {}
    return set_parents(network, child, [*network[child].parents, parent], maps)


def unlink(network: Network, parent: str, child: str) -> Network:
    return set_parents(network, child, [id for id in network[child].parents if id != parent])


def set_parents(
    network: Network, id: str, parents: Sequence[str], maps: Mapping[str, Any] | None = None
) -> Network:
    """Typed numbers follow: they repeat for a new parent, and are averaged over a lost one."""
    node = network[id]
    if tuple(parents) == node.parents:
        return network
    if len(set(parents)) < len(parents):
        raise SurveyError(f"That arc into “{node.name}” is there already.")
    shape = tuple(len(network[parent].states) for parent in parents)

    def carried(table: Floats) -> Floats:
        check_size(node, shape)
        lost = tuple(axis for axis, old in enumerate(node.parents) if old not in parents)
        kept = [old for old in node.parents if old in parents]
        table = table.reshape(*network.shape(node), -1).mean(axis=lost)
        table = table.transpose(*(kept.index(p) for p in parents if p in kept), -1)
        table = np.expand_dims(table, [i for i, p in enumerate(parents) if p not in kept])
        return np.broadcast_to(table, (*shape, table.shape[-1])).reshape(-1, table.shape[-1])

    changes: dict[str, Any] = {"parents": parents, "template": None, "rows": (), "edited": {}}
    changes["maps"] = {p: m for p, m in (node.maps | dict(maps or {})).items() if p in parents}
    for new in (network[p] for p in parents if p not in (*node.parents, *changes["maps"])):
        if node.kind == "weighted" and new.states not in (node.states, ()):
            raise unmapped(new, node)
    if 0 in shape:
        pass  # a utility as a parent, which the network refuses by name
    elif node.rows and node.source == "expert":
        changes["rows"] = carried(full_table(network, node)).tolist()
    elif node.values:
        changes["values"] = carried(np.array(node.values)).ravel().tolist()
    elif node.edited:
        typed = np.full((int(np.prod(network.shape(node))), len(node.states)), np.nan)
        typed[list(node.edited)] = list(node.edited.values())
        rows = enumerate(carried(typed).tolist())
        changes["edited"] = {number: row for number, row in rows if not np.isnan(row[0])}
    if node.weights:
        old = dict(zip(node.parents, node.weights, strict=True))
        weights = [old.get(parent, float(np.mean(node.weights))) for parent in parents]
        changes["weights"] = weights if any(weights) else ()
    if node.effects:
        known = dict(zip(node.parents, node.effects, strict=True))
        changes["effects"] = [known.get(p, [0.0] * k) for p, k in zip(parents, shape, strict=True)]
    return network.with_nodes(node.replace(**changes))


def regroup(network: Network, id: str, group: str) -> Network:
    """Move a node to another group of the same weighted tree, keeping every effective weight.

    So the top of the tree is unchanged. A new, unlinked group is put beside the node's old one,
    and a group that is left empty goes.
    """
    holders = [child for child in network.children(id) if child.kind == "weighted"]
    if len(holders) != 1 or holders[0].id == group:
        return network if group in (h.id for h in holders) else link(network, id, group)
    holder = top = holders[0]
    if network[group].kind == "weighted" and not (
        network[group].parents or network.children(group)
    ):
        beside = network.children(holder.id)[0] if _is_plain(network, holder) else holder
        network = _with_weightless(network, group, beside)
        holder = top = network[holder.id]
    while _is_plain(network, top):
        top = network.children(top.id)[0]
    effective, inner = {top.id: 1.0}, list[Node]()
    for node in reversed(network.order):
        if node.id == top.id or (node.id in effective and _is_plain(network, node)):
            inner.append(node)
            shares = effective[node.id] * weights_of(node)
            effective |= dict(zip(node.parents, shares.tolist(), strict=True))
    if group not in (node.id for node in inner):
        raise SurveyError(
            f"“{network[id].name}” cannot move to “{network[group].name}” with its weight: that is "
            f"not a plain group under “{top.name}”. Change the two nodes’ parents instead."
        )
    network = link(unlink(network, id, holder.id), id, group, holder.maps.get(id, ()))
    groups, filled = {node.id for node in inner}, {node.id for node in inner if node.parents}
    for node in (node for node in network.order if node.id in groups):
        node = network[node.id]
        weights = [effective[parent] for parent in node.parents]
        effective[node.id] = sum(weights)
        if not node.parents and node.id in filled:
            network = remove_node(network, node.id)
        elif node.source == "expert" or node.weights:
            network = network.with_nodes(node.replace(weights=weights if any(weights) else ()))
    return network


def collapse(network: Network, id: str) -> Network:
    """Sum a node out of its only child: P(y | a, b) = sum_g P(y | g, b) P(g | a).

    No other marginal changes. The network must have its numbers.
    """
    node, children = network[id], network.children(id)
    kinds = {other.kind for other in (node, *children)}
    if len(children) != 1 or not node.parents or kinds & {"decision", "utility"}:
        raise SurveyError(f"“{node.name}” cannot be collapsed: it needs parents and one child.")
    child = children[0]
    others = [parent for parent in child.parents if parent != id]
    parents = list(dict.fromkeys([*others, *node.parents]))
    if is_mixture(node) and is_mixture(child):
        terms = dict(zip(child.parents, _terms(child), strict=True))
        onward = transfer_of(node) @ terms.pop(id)
        for parent, term in zip(node.parents, _terms(node), strict=True):
            terms[parent] = terms.get(parent, 0) + term @ onward
        weights = [float(terms[parent][0].sum()) for parent in parents]
        maps = {
            parent: (terms[parent] / w if w else 0 * terms[parent] + 1 / len(child.states)).tolist()
            for parent, w in zip(parents, weights, strict=True)
            if network[parent].states != child.states
            or not np.allclose(terms[parent], w * np.eye(len(child.states)), 0, 1e-14)
        }
        child = child.replace(parents=parents, weights=weights, maps=maps, template=None)
    else:
        check_size(child, tuple(len(network[parent].states) for parent in parents))
        axis = {name: number for number, name in enumerate([*parents, id, child.id])}
        operands: list[Any] = []
        for part in (node, child):
            operands += [full_table(network, part), [axis[n] for n in (*part.parents, part.id)]]
        table = np.einsum(*operands, [axis[name] for name in (*parents, child.id)])
        child = child.as_table(table.reshape(-1, len(child.states)).tolist(), parents)
    return network.replace(
        nodes=[child if n.id == child.id else n for n in network.nodes if n.id != id]
    )


def add_instance(
    network: Network,
    fitted: Network,
    group: str,
    name: str,
    columns: Mapping[str, Question] | None = None,
    *,
    shared: bool = True,
) -> Network:
    """Reuse a group and all below it as a sub-network, with its nodes as ``name.node``.

    The group's items are the slots: each takes a survey column, or starts with the same shares.
    The copy starts with the group's weights in ``fitted``; if ``shared`` the two keep the same.
    """
    template = [node for node in fitted.nodes if node.id in fitted.ancestry([group])]
    if not name.strip() or not network[group].parents:
        raise SurveyError("Choose a group to reuse, and give the copy a name.")
    ids = {node.id: unused(f"{name}.{node.id}", network.by_id) for node in template}
    nodes = []
    for node in template:
        copy = node.as_typed().replace(column=None, answers=None, usable=None, template=None)
        if node.kind == "weighted" and shared:
            original = node.replace(source="expert", template=node.template or node.id)
            nodes.append(
                original.replace(fit_transfer=node.fit_transfer or node.source == "fitted")
            )
            copy = copy.replace(template=original.template)
        copy = copy.replace(label=name if node.id == group else f"{node.name} ({name})", note="")
        if question := (columns or {}).get(node.id):
            copy = node_for(question)
        parents = [ids[id] for id in node.parents]
        maps = {ids[id]: rows for id, rows in node.maps.items()}
        nodes.append(copy.replace(id=ids[node.id], parents=parents, maps=maps))
    children, network = network.children(group), network.with_nodes(*nodes)
    for child in children:
        network = link(network, ids[group], child.id, child.maps.get(group, ()))
    return network


def _with_weightless(network: Network, group: str, child: Node) -> Network:
    network = link(network, group, child.id)
    if child.source != "expert":
        return network
    weights = [*weights_of(child).tolist(), 0.0]
    return network.with_nodes(network[child.id].replace(weights=weights))


def _terms(node: Node) -> list[Floats]:
    return [w * mapped for w, mapped in zip(weights_of(node), maps_of(node), strict=True)]


def _is_plain(network: Network, node: Node) -> bool:
    """Whether a node only adds up its parents, for one weighted child."""
    children = network.children(node.id)
    adds = node.kind == "weighted" and not (node.column or node.edited)
    passes = len(children) == 1 and is_mixture(children[0]) and node.id not in children[0].maps
    return adds and passes and bool((transfer_of(node) == np.eye(len(node.states))).all())
