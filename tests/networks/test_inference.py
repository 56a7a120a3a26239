import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analytics import SurveyError
from analytics.examples.rail import rail_network
from analytics.networks import (
    Model,
    Network,
    Node,
    decide,
    engine,
    influence,
    reversals,
    sensitivity,
    shift_kernel,
    summary_network,
    trigger_points,
    with_share,
)
from analytics.networks.tables import full_table, weights_of
from tests.networks.builders import in_pyagrum, pyagrum_marginals, random_network, survey_tree

seeds = st.integers(0, 10**6)
COIN = {"states": ["yes", "no"], "rows": [[0.5, 0.5]]}


def assert_same(found, expected, tolerance=1e-10):
    for id, row in expected.items():
        np.testing.assert_allclose(found[id], row, atol=tolerance, rtol=0, err_msg=id)


@given(seeds)
def test_random_networks_agree_with_pyagrum(seed):
    model, random = Model(random_network(seed, 12)), np.random.default_rng(seed)
    seen, reported = random.choice(list(model.network.by_id), 2, replace=False).tolist()
    hard = {seen: model.baseline[seen].idxmax()}
    likelihood = {reported: random.uniform(0.1, 1, len(model.network[reported].states)).tolist()}
    peer, ids = in_pyagrum(model), list(model.network.by_id)
    assert_same(model.baseline.arrays, pyagrum_marginals(peer, {}, ids))
    found = model.posterior(hard=hard, likelihood=likelihood)
    assert_same(found.arrays, pyagrum_marginals(peer, hard | likelihood, ids))


@pytest.mark.parametrize("batch", [64, 2**18])
def test_respondent_mode_agrees_with_pyagrum_in_any_batches(batch, monkeypatch):
    monkeypatch.setattr(engine, "BATCH_CELLS", batch)
    model, hard = survey_tree(1, 8, 3, respondents=60), {"Overall": "negative", "Q1": "neutral"}
    expected = pyagrum_marginals(in_pyagrum(model), hard, model.network.by_id)
    assert_same(model.posterior(hard=hard).arrays, expected)


def test_a_node_with_thirty_parents_agrees_with_pyagrum():
    model, hard = survey_tree(2, 30, 0), {"Overall": "positive"}
    expected = pyagrum_marginals(in_pyagrum(model, chains=True), hard, model.network.by_id)
    assert_same(model.posterior(hard=hard).arrays, expected)
    weights = weights_of(model.network["Overall"])
    np.testing.assert_allclose(influence(model).average, weights * 0.94)
    assert influence(model, "hellinger").average.isna().all()
    assert len(sensitivity(model)) == 30 * 3 + 30 + 9


@given(seeds)
def test_tornado_bars_are_what_editing_the_parameter_gives(seed):
    network = random_network(seed, 6)
    model, target = Model(network), ("N1", 0)
    hard = {"N5": model.baseline["N5"].idxmax()}
    for bar in sensitivity(model, target, hard, 0.3).groupby("part").head(4).itertuples():
        node, high = network[bar.node], min(1, bar.value * 1.3)
        if bar.part == "weight":
            changes = {"weights": with_share(weights_of(node), bar.column, high).tolist()}
        elif bar.part == "transfer":
            rows = list(node.transfer)
            rows[bar.row] = with_share(rows[bar.row], bar.column, high).tolist()
            changes = {"transfer": rows}
        else:
            row = full_table(network, node).reshape(-1, len(node.states))[bar.row]
            changes = {"edited": {bar.row: with_share(row, bar.column, high).tolist()}}
        edited = Model(network.with_nodes(node.replace(**changes)))
        assert edited.posterior(hard=hard).arrays["N1"][0] == pytest.approx(bar.at_high, abs=1e-9)


def test_an_items_bar_is_a_shift_in_respondent_mode():
    tree = survey_tree(3, 3, 0, respondents=200)
    top = Node(
        id="Overall",
        kind="ordinal",
        parents=["Q0", "Q1", "Q2"],
        cuts=[1, 3],
        effects=[[0, 1, 2]] * 3,
    )
    model = Model(tree.network.with_nodes(top), tree.respondents)
    bars = sensitivity(model, spread=0.5).query("node == 'Q1'")
    assert len(bars) == 3
    for bar in bars.itertuples():
        wanted = with_share(model.baseline.arrays["Q1"], bar.column, bar.value / 2)
        assert model.posterior(shift={"Q1": wanted}).arrays["Overall"][0] == pytest.approx(
            bar.at_low
        )


@given(seeds)
def test_the_shift_kernel_reaches_the_wanted_shares_without_crossing(seed):
    random = np.random.default_rng(seed)
    now, wanted = random.dirichlet(np.ones(4), 2)
    now = with_share(now, seed % 4, 0)
    kernel = shift_kernel(now, wanted)
    np.testing.assert_allclose(now @ kernel, wanted, atol=1e-12)
    assert (np.diff(kernel[now > 0].cumsum(axis=1), axis=0) < 1e-9).all()
    np.testing.assert_allclose(shift_kernel(now, now), np.eye(4))


def test_a_what_if_reaches_only_those_who_can_use_the_item():
    network = summary_network(
        "n", {"A": [0.2, 0.3, 0.5], "B": [1, 0, 0]}, {"Top": {"A": 1, "B": 1}}
    )
    model = Model(network.with_nodes(network["A"].replace(usable=0.25)))
    found = model.what_if({"A": {"positive": 1.0}})
    assert found["Top"]["positive"] == pytest.approx((0.25 + 0.75 * 0.2 + 1) / 2)
    assert found["A"]["positive"] == 1


def test_trigger_points_land_on_the_threshold():
    model = Model(rail_network())
    table = trigger_points(model, model.network.target, [0.13, 0.2])
    assert table.needed.isna().any() and table.needed.notna().sum() > 5
    for row in table.dropna().itertuples():
        wanted = with_share(model.baseline.arrays[row.term], 2, row.needed)
        after = model.what_if({row.term: wanted})["Customer satisfaction"]
        assert after["negative"] == pytest.approx(row.threshold)


def test_weighted_influence_and_reversals_by_hand():
    a, b = (Node(id=id, states=["good", "bad"], rows=[[0.8, 0.2]]) for id in "AB")
    rows = [[0.9, 0.1], [0.3, 0.7], [0.5, 0.5], [0.4, 0.6]]
    network = Network(nodes=[a, b, a.as_table(rows, ["A", "B"]).replace(id="C")], objective="C")
    assert influence(Model(network)).weighted[0] == pytest.approx(0.8 * 0.4 + 0.2 * 0.1)
    assert reversals(network).values.tolist() == [["A", "C", pytest.approx(0.1)]]


def test_the_rail_example_gives_the_published_baseline():
    found = Model(rail_network()).baseline
    np.testing.assert_allclose(found["CustomerSatisfaction"], [0.31, 0.56, 0.14], atol=0.0051)
    np.testing.assert_allclose(found["JourneyComponents"], [0.32, 0.52, 0.16], atol=0.0051)
    assert all(node.note for node in found.network.nodes)


def test_a_network_too_dense_to_solve_names_a_node():
    roots = [Node(id=f"R{i}", **COIN) for i in range(26)]
    pairs = itertools.combinations([root.id for root in roots], 2)
    joined = [
        Node(id=a + b, kind="weighted", states=["yes", "no"], parents=[a, b]) for a, b in pairs
    ]
    model = Model(Network(nodes=roots + joined, objective="R0"))
    with pytest.raises(SurveyError, match=r"too dense to solve around “R\d+”"):
        model.posterior(hard={"R0R1": "yes"})


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ({"hard": {"Staff": "negative"}}, "impossible.*“Staff” is negative"),
        ({"jeffrey": {"Staff": [0.2, 0.3, 0.5]}}, "“Staff” is never negative"),
        ({"jeffrey": {"Staff": [0.9, 0.1, 0], "Top": [0.1, 0.9, 0]}}, "“Staff”, “Top” cannot all"),
        ({"shift": {"Staff": [0.5, 0.3, 0.1]}}, "“Staff” sums to 0.9"),
        ({"set": {"Staff": [0.5, 0.5]}}, "“Staff” has 2 numbers for 3 states"),
        ({"likelihood": {"Staff": [1, np.nan, 1]}}, "likelihood of “Staff”"),
        ({"hard": {"Staff": "good"}}, "“Staff” has no state “good”"),
        ({"hard": {"Stuff": "positive"}}, "“Stuff” does not name one node"),
    ],
)
def test_a_bad_question_names_its_node(question, message):
    model = Model(summary_network("n", {"Staff": [0.5, 0.5, 0]}, {"Top": {"Staff": 1}}))
    with pytest.raises(SurveyError, match=message):
        model.posterior(**question)


def test_what_follows_a_decision_cannot_be_observed_before_it():
    nodes = [
        Node(id="Act", kind="decision", states=["yes", "no"]),
        Node(id="Result", states=["yes", "no"], parents=["Act"], rows=[[0.9, 0.1], [0.2, 0.8]]),
        Node(id="Gain", kind="utility", parents=["Result"], values=[10, 0]),
    ]
    model = Model(Network(nodes=nodes, objective="Result"))
    with pytest.raises(SurveyError, match="“Result” comes after the decision “Act”"):
        model.posterior(hard={"Result": "yes"})
    found = decide(model)
    assert (found.expected_utility, found.value_of_information) == pytest.approx((9, 0))
