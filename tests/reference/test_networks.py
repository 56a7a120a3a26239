"""Every query of reference/networks.json."""

import itertools

import numpy as np
import pytest

from analytics.networks import (
    ImpossibleEvidenceError,
    Model,
    Network,
    Node,
    decide,
    influence,
    mutual_information,
    sensitivity,
)
from analytics.networks.answers import Respondents
from analytics.networks.lights import Lever, NetworkBoard, seek_goal
from analytics.networks.tables import full_table, normalised
from analytics.networks.weights import Mixture, MixtureData, calibrate, fit_mixture
from tests.support import reference, shared

REFERENCE = reference("networks.json") or {"cases": []}
QUERIES = [
    pytest.param(case, query, id=f"{case['id']}-{query['id']}")
    for case in REFERENCE["cases"]
    for query in case["queries"]
]
OPERATIONS = ("hard", "likelihood", "jeffrey", "set", "shift")
REMARKS = {"id", "type", "expect", "tolerance", "note", "published", "max_residual"}


def model_of(case):
    people = None
    if "respondents" in case:
        given = case["respondents"]
        codes = np.array([[-1 if x is None else x for x in row] for row in given["rows"]]).T
        people = Respondents(
            dict(zip(given["columns"], codes, strict=True)), np.array(given["weights"])
        )
    nodes = []
    for listed in case["nodes"]:
        fields = {"states": []} | {k: v for k, v in listed.items() if k != "provenance"}
        if listed["kind"] == "root":
            fields |= {"kind": "table", "rows": [fields.pop("p")]}
        if listed["kind"] == "item":
            counts = np.bincount(
                people.codes[listed["id"]] + 1, people.weights, len(listed["states"]) + 1
            )
            shares = normalised(counts[1:]).tolist()
            fields |= {"kind": "table", "source": "data", "column": listed["id"], "rows": [shares]}
        nodes.append(Node(**fields))
    objective = [node.id for node in nodes if node.kind != "utility"][-1]
    return Model(Network(nodes=nodes, objective=objective), people and (lambda: people))


def posterior(case, report=None, **operations):
    model = model_of(case)
    assert set(operations) <= set(OPERATIONS)
    try:
        found = model.posterior(**operations)
    except ImpossibleEvidenceError:
        return {"error": "impossible_evidence"}
    shown = report or [id for id in found if id not in operations.get("hard", {})]
    return {"marginals": {id: found[id].tolist() for id in shown}, "p_evidence": found.p_evidence}


def cpt(case, node):
    network = model_of(case).network
    return {"rows": full_table(network, network[node]).reshape(-1, len(network[node].states))}


def tornado(case, target, spread, parameters, hard=None):
    model = model_of(case)
    network = model.network
    table = sensitivity(model, (target[0], network[target[0]].state_index(target[1])), hard, spread)
    table = table.set_index(["node", "part", "row", "column"])

    def place(node, state=None, weight=None, row=0):
        if weight:
            return node, "weight", 0, network[node].parents.index(weight)
        return node, "cell", row, network[node].state_index(state)

    rows = [table.loc[place(**parameter)].to_dict() for parameter in parameters]
    return {"baseline": table.baseline.iloc[0], "parameters": rows}


def strengths(case, arcs):
    model = model_of(case)
    tables = {
        d: influence(model, d).set_index(["parent", "child"]) for d in ("euclidean", "hellinger")
    }
    return {f"{a}->{b}": {d: t.loc[(a, b)].to_dict() for d, t in tables.items()} for a, b in arcs}


def information(case, target, nodes):
    bits = mutual_information(model_of(case), target).set_index("term").bits
    return {"bits": bits[nodes].to_dict()}


def goal(case, target, levers, **aim):
    names = {"from": "source", "cost_per_point": "cost", "max": "most"}
    given = [Lever(**{names.get(k, k): v for k, v in lever.items()}) for lever in levers]
    plan = seek_goal(NetworkBoard.typed(model_of(case).network), given, tuple(target), **aim)
    return vars(plan) | {"best": plan.achieved}


def decision(case):
    found = decide(model_of(case))
    return {
        "expected_utility": found.utilities,
        "policy": found.situations.best.tolist(),
        "meu": found.expected_utility,
        "value_of_information": found.value_of_information,
    }


def fit(case, transfer=None):
    counts = np.array(case["counts"]["rows"], float)
    parents, states = len(case["counts"]["parents"]), counts.shape[1]
    cells = np.array(list(itertools.product(*[[*range(states), -1]] * parents, range(states)))).T
    shares = [normalised(np.bincount(column + 1, counts.ravel())[1:]) for column in cells]
    meanings = [np.vstack([np.eye(states), share]) for share in shares[:-1]]
    data = MixtureData(cells[:-1], cells[-1], counts.ravel(), meanings, np.eye(parents))
    start = transfer and Mixture(np.full(parents, 1 / parents), np.array(transfer))
    found = fit_mixture(data, start, fit_transfer=transfer is None)
    incoming = found.weights @ shares[:-1]
    calibrated = calibrate(found.transfer, incoming, shares[-1])
    return vars(found) | {"calibrated_transfer": calibrated, "baseline": incoming @ calibrated}


ANSWERS = {
    "posterior": posterior,
    "cpt": cpt,
    "sensitivity": tornado,
    "influence": strengths,
    "information": information,
    "goal": goal,
    "decision": decision,
    "fit": fit,
}


def assert_matches(found, expected, tolerance, where="expect"):
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert key in found, f"{where}.{key} is not answered"
            assert_matches(found[key], value, tolerance, f"{where}.{key}")
    elif isinstance(expected, list):
        for number, pair in enumerate(zip(found, expected, strict=True)):
            assert_matches(*pair, tolerance, f"{where}[{number}]")
    elif isinstance(expected, str | bool):
        assert found == expected, where
    else:
        assert found == pytest.approx(expected, abs=tolerance, rel=0), where


def test_the_reference_file_has_queries():
    shared("reference/networks.json")
    assert QUERIES


@pytest.mark.parametrize(("case", "query"), QUERIES)
def test_query(case, query):
    assert set(case) <= {"id", "purpose", "nodes", "queries", "respondents", "counts"}
    found = ANSWERS[query["type"]](case, **{k: v for k, v in query.items() if k not in REMARKS})
    assert_matches(found, query["expect"], query.get("tolerance", REFERENCE["tolerance"]))
    if "published" in query:
        gaps = [np.subtract(found["marginals"][id], row) for id, row in query["published"].items()]
        assert np.abs(gaps).max() == pytest.approx(query["max_residual"], abs=1e-5)
