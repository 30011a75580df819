"""Steps of the modern rivals, worked by hand with fixed random numbers."""

from types import SimpleNamespace

import numpy as np
import pytest
from pymoo.optimize import minimize
from sklearn.datasets import make_classification

from pymoo_fs import FeatureSelectionProblem
from pymoo_fs.algorithms import Members, get_algorithm
from pymoo_fs.algorithms.core.bits import swap
from pymoo_fs.algorithms.core.pareto import dominates, front_ranks
from pymoo_fs.algorithms.rivals.filters import Sample


class Steady:
    """Every uniform draw is u, a choice takes the first options, and no bit flips at a low rate."""

    def __init__(self, u):
        self.u = u

    def random(self, size=()):
        return np.full(size, self.u)

    def integers(self, high, size=()):
        return (high * self.random(size)).astype(int)

    def binomial(self, n, p):
        return 0

    def permutation(self, options):
        return np.arange(options) if np.isscalar(options) else options

    def choice(self, options, size, **_):
        return np.resize(self.permutation(options), size)


def problem_of(width):
    X, y = make_classification(40, max(width, 4), random_state=0)
    return FeatureSelectionProblem(X[:, :width], y)


def bits(rows):
    return np.array([[bit == "1" for bit in row] for row in rows.split()])


def text(masks):
    return " ".join("".join("01"[int(bit)] for bit in mask) for mask in masks)


def of_sizes(sizes, width):
    return text(np.arange(width) < np.array(sizes)[:, None])


def batch(rows, errors):
    X, errors = bits(rows), np.array(errors, float)
    return Members(X, X.copy(), np.column_stack([errors, X.sum(axis=1)]), errors)


def placed(name, rows, errors, u=0.75, **parameters):
    """A search in the middle of a run; u=None draws real random numbers."""
    members = batch(rows, errors)
    search = get_algorithm(name, **{"pop_size": len(members), **parameters})
    search.setup(problem_of(members.X.shape[1]), termination=("n_eval", 1000), seed=0)
    search.members, search.movers = members, np.arange(len(members))
    search.rng = search.rng if u is None else Steady(u)
    return search


@pytest.mark.parametrize(
    ("name", "width", "termination", "expected"),
    [
        ("prdh", 30, ("n_eval", 10_000), 100),
        ("prdh", 30, ("n_eval", 1000), 20),
        ("prdh", 30, ("n_eval", 100), 10),
        ("prdh", 30, ("n_gen", 5), 100),
        ("dmbde", 30, ("n_eval", 5000), 30),
        ("dmbde", 400, None, 300),
        ("moead-dyn", 400, None, 200),
        ("moead-dyn", 2, None, 4),
        ("daea", 30, ("n_eval", 1000), 100),
    ],
)
def test_the_population_suits_the_budget(name, width, termination, expected):
    assert (
        get_algorithm(name).setup(problem_of(width), termination=termination).pop_size == expected
    )


def test_a_given_population_is_kept_and_checked():
    search = get_algorithm("prdh", pop_size=90)
    assert search.setup(problem_of(4), termination=("n_eval", 100)).pop_size == 90
    with pytest.raises(ValueError, match="pop_size"):
        get_algorithm("mffs", pop_size=3)


@pytest.mark.parametrize("name", ["sm-moea", "mskea", "moead-dyn"])
def test_a_wide_table_leaves_half_of_the_budget_to_evolve(name):
    problem = problem_of(300)
    search = minimize(problem, get_algorithm(name), ("n_eval", 200), seed=1).algorithm
    best, rest = np.split(np.argsort(-Sample.of(problem).fisher_scores()), [100])
    errors, scores = problem.evaluate(np.eye(300, dtype=bool)[best])[:, 0], search.feature_scores()
    assert scores[best].tolist() == np.unique(errors, return_inverse=True)[1].tolist()
    assert scores[rest].tolist() == list(scores[best].max() + 1 + np.arange(200))
    assert search.completed_generations > 3


def test_one_point_children_and_swaps():
    search = placed("prdh", "11110 00011", [0.1, 0.2], u=0.5)  # the cut falls after bit 3
    assert text(search.one_point_children(search.members.X[:, None])) == "11111 00010"
    assert text(swap(bits("11100 11111"), Steady(0.5))) == "10101 11011"
    search = placed("prdh", "11110 00011", [0.1, 0.2], u=None)
    children = search.one_point_children(np.ones((2, 500, 5), bool))
    assert children.mean() == pytest.approx(1 - 1 / 5, abs=0.02)


def test_prdh_thinning():
    # For the four at (0.4, 3), u is against the first mask and v against the second:
    # (2, 1/3), (4, 2/3), (2, 1) and (4, 1/3). The last mask has no twin.
    masks = "100000 011100 111000 000111 100011 011010 110000"
    search = placed("prdh", masks, [0.5, 0.1, 0.4, 0.4, 0.4, 0.4, 0.6])
    is_first = front_ranks(search.members.F) == 0
    assert search.redundant(search.members, is_first).tolist() == [0, 0, 1, 0, 0, 1, 0]
    search.select(search.members[:2])
    assert text(search.members.X) == "011100 000111 100011 100000 110000"


@pytest.mark.parametrize(
    ("n", "expected"), [(3, [0, 1, 5]), (5, [0, 1, 5, 3, 4]), (6, [1, 4, 3, 5, 0, 2])]
)
def test_prdh_keeps_the_feasible_or_else_the_most_accurate(n, expected):
    F = np.array([[0.5, 1], [0.1, 4], [0.6, 2], [0.4, 5], [0.3, 6], [0.45, 3]])
    search = placed("prdh", "10 01", [0, 0], pop_size=n)
    assert search.survivors(F, front_ranks(F)).tolist() == expected


@pytest.mark.parametrize(
    ("pop_size", "h", "expected"), [(6, 3, "10110"), (6, 4, "10101"), (8, 4, "10111")]
)
def test_mffs_accepts_twins_that_are_far_from_a_reference(pop_size, h, expected):
    # The twins lie 1, 3 and 3 from the first mask. On a revisit, 2 and 4 from the accepted twin.
    masks = "100000 110000 011000 000110 111100"
    search = placed("mffs", masks, [0.3, 0.4, 0.4, 0.4, 0.5], pop_size=pop_size)
    assert text([search.accepted(search.members, front_ranks(search.members.F), h)]) == expected


def test_mffs_measures_h_on_the_old_population():
    # The members lie 1, 3 and 2 apart, so h = 2 admits the twins at 2 and not the one at 1.
    search = placed("mffs", "10000 11000 01100", [0.9, 0.9, 0.9], pop_size=6)
    search.select_main(batch("10000 11100 10011 11111", [0.3, 0.4, 0.4, 0.5]))
    assert text(search.members.X) == "10000 11100 10011"
    search.members = batch("10000 11000 01110", [0.9, 0.9, 0.9])  # h = 8/3 admits the farthest
    search.select_main(batch("10000 11100 10011 11111", [0.3, 0.4, 0.4, 0.5]))
    assert text(search.members.X) == "10000 11100 11111"


def test_mffs_helpers_turn_to_the_widest_gaps_when_they_stall():
    # From the ideal point the front is (0.8, 0), (0.4, 0.1), (0.3, 0.4) and (0, 0.8), with gaps
    # of 14, 39 and 37 degrees. A gap serves once; then one helper is left with a random a.
    search = placed("mffs", of_sizes([1, 2, 5, 9], 10), [0.9, 0.5, 0.4, 0.1], pop_size=8)
    search.begin(search.members)
    assert [helper.F[:, 1].tolist() for helper in search.helpers] == [[1, 2], [9, 5]]
    for a in ([0.58, 0.2], [0.92, 0.75]):
        restarted = []
        for _ in range(5):
            search.select(search.members[:1])
            restarted.append(len(search.restart()))
        assert (restarted, search.a.tolist()) == ([0, 0, 0, 0, 4], a)


def test_mffs_swaps_children_that_are_known():
    # All parents are the first mask. Its swap is new once, and in the later broods a repeat.
    search = placed("mffs", "1100 0011", [0.1, 0.2], u=0.0, pop_size=4)
    search.begin(search.members)
    assert text(search.breed()) == "0110"


def test_fppfs_trusts_the_filter_that_orders_the_memory_best():
    search = placed("fppfs", "10 01", [0, 0])
    records = np.array([[0.1, 0.2, 0.3, 0.4], [1, 2, 3, 4], [4, 3, 1, 2], [7, 7, 7, 7]]).T
    search.memory = dict(enumerate(records))
    assert search.predictor() == pytest.approx((1, 0.8))
    search.memory = dict(enumerate(records[:, :2]))
    assert search.predictor() == (0, 0)


@pytest.mark.parametrize(
    ("w", "expected"), [(0, [3, 4, 5, 7]), (0.5, [3, 4, 7, 6]), (0.9, [7, 6, 5, 4])]
)
def test_fppfs_picks_new_small_sizes_and_then_by_the_filter(w, expected):
    # The filter picks 1, 2 and all 4 children. It likes large masks; sizes 1 and 2 are held.
    search = placed("fppfs", of_sizes([1, 1, 2, 2], 7), np.zeros(4))
    search.predictor = lambda: (1, w)
    search.information = SimpleNamespace(subset_filters=lambda x: np.outer(x.sum(axis=1), [-1, 1]))
    assert search.preselect(bits(of_sizes(range(1, 8), 7))).sum(axis=1).tolist() == expected


def test_fppfs_remembers_the_newest_masks():
    search = placed("fppfs", of_sizes(range(1, 10), 12), np.arange(1, 10) / 100, pop_size=2)
    search.begin(search.members)
    search.select(batch(of_sizes([10, 11, 12], 12), [0.1, 0.11, 0.12]))
    errors = {record[0] for record in search.memory.values()}
    assert len(errors) == 10
    assert errors > {0.1, 0.11, 0.12}


def steered(u, t=0):
    search = placed("sm-moea", "1010 0111", [0.1, 0.5], u)
    search.shares, search.scores = np.full(4, 0.25), np.arange(4)
    search.begin(search.members)
    search.S, search.t = np.array([[0.4, 0.4, 0.1, 0.2], [0.05, 0.3, 0.1, 0.5]]), t
    return search


@pytest.mark.parametrize(
    ("u", "t", "expected"), [(0.5, 0, "1101"), (0.1, 0, "1001"), (0.5, 2, "1111")]
)
def test_sm_moea_steering(u, t, expected):
    # Bits 0 and 1 are copied with the chances 7/8 and 1/4. At first, bits 1 and 2 are shed with
    # the chances 0.38 and 0.60, and two generations on with 0.31 and 0.49. Bit 3 is safe.
    assert text(steered(u, t).steer()) == expected


def test_sm_moea_rewards_changes_that_helped_or_else_returns_to_b():
    search = steered(0.5)
    search.learn(batch(text(search.steer()), [0.05]))
    assert search.S[1] == pytest.approx([0.05 * 1.7607, 0.3, 0.1 * 0.8681, 0.5], abs=1e-4)
    assert len(search.restart()) == 0
    search = steered(0.5)
    before = search.S.copy()
    search.learn(batch(text(search.steer()), [0.6]))
    np.testing.assert_allclose(search.S, 0.7 * before + 0.3 * np.array([[0.5 / 2 / 4], [0]]))


def test_vgs_moea_halves_its_groups_every_tenth_of_the_run():
    search = placed("vgs-moea", "100000 000100", [0, 0])
    search.group_of, search.period = np.array([0, 0, 0, 1, 0, 2]), 0
    assert text(search.expand(search.contract(bits("010001 000000")))) == "111011 000001"
    for search.progress, groups in ((0.1, "000102"), (0.15, "001213"), (0.25, "012435")):
        search.refine()
        assert "".join(map(str, search.group_of)) == groups


@pytest.mark.parametrize(
    ("is_elite", "u", "expected"),
    [
        ("0 0", 0.3, "1111 0101"),  # the cut falls after group 2
        ("1 0", 0.5, "0101 0111"),  # the second child gets both, and the elite's flips at 0.55
        ("0 1", 0.5, "0101 1101"),
        ("1 1", 0.6, "0101 1111"),
        ("1 1", 0.95, "1101 0111"),  # no crossover
    ],
)
def test_vgs_moea_crossover(is_elite, u, expected):
    search = placed("vgs-moea", "1101 0111", [0, 0], u)
    search.group_of, search.p = np.array([0, 0, 1, 2, 3]), np.array([0.2, 0.4, 0, 0.3, 0])
    assert text(search.vary(search.members.X[:, None], bits(is_elite))) == expected


def test_vgs_moea_archives_no_mask_within_a_better_one():
    masks = "10000 11000 00110 01110 10101 00001"
    search = placed("vgs-moea", masks, [0.5, 0.3, 0.3, 0.3, 0.3, 0.9])
    search.begin(search.members)
    assert text(search.elites.X) == "11000 00110 10101"
    assert text(search.members.X) == "10000 11000 01110 00001"


def informed(progress, u):
    search = placed("mskea", "100 110 011", [0.3, 0.1, 0.5], u)
    search.scores, search.progress = np.log([3.0, 2, 1]), progress
    search.s, search.front_size = np.array([0, 1, 0.5]), 2
    return search


def test_mskea_learns_from_the_front():
    search = informed(0.25, 0.5)
    assert search.learn().tolist() == [2, 1, 0]
    assert search.s.tolist() == [0.5, 0.75, 0.25]
    assert np.exp(search.scores) == pytest.approx([3 * 1.25, 2 * 1.125, 1.375])


@pytest.mark.parametrize(
    ("progress", "u", "expected"),
    [
        (0.7, 0.6, "0101"),  # B: only s = 0.75 exceeds the draw
        (0.5, 0.4, "1101"),  # B by the coin
        (0.5, 0.7, "1010"),  # A by the coin, which drops the bit that the front lacks
        (0.3, 0.2, "0101"),  # A, which mutates as SparseEA does
    ],
)
def test_mskea_stages(progress, u, expected):
    search = placed("mskea", "1000 1100 0110", [0.3, 0.1, 0.5], u)
    search.scores, search.progress = np.zeros(4), progress
    search.s, search.front_size = np.array([0, 1, 0.5, 0]), 2
    x, mates = bits("1001"), bits("0111")
    search.vary(x, mates, bits("1 0"))
    assert text(x) == expected


def test_mskea_adds_what_the_front_holds_most():
    search, x = informed(0, None), bits("001 " * 900)
    search.vary(x, x.copy(), np.ones((2, 900), bool))
    assert x.mean(axis=0) == pytest.approx([5 / 9, 3 / 9, 1], abs=0.05)


def test_mskea_thins_by_nearest_neighbours_and_not_by_crowding():
    sizes = np.array([1, 2, 7, 9, 11])
    search = placed("mskea", of_sizes(sizes, 12), 1 - sizes / 12, pop_size=4)
    search.keep(search.members)
    assert sorted(search.members.F[:, 1]) == [1, 7, 9, 11]


def test_dmbde_searches_the_features_that_pass_its_filters():
    y = np.arange(40) % 2
    X = np.column_stack([np.arange(40) // 2, y, np.ones(40), y * (np.arange(40) > 9)])
    result = minimize(FeatureSelectionProblem(X, y), get_algorithm("dmbde"), ("n_gen", 1), seed=1)
    assert result.algorithm.features.tolist() == [1, 3]


def test_dmbde_niches_and_donors():
    # The first member's nearest lie at 0.1, 0.2 and 0.3, so its niche reaches 0.445.
    search = placed("dmbde", "10 " * 6, [0, 0.1, 0.2, 0.3, 0.44, 1], u=None, niche_mating=1)
    assert text(search.niches()[:1]) == "011110"
    trios = np.array([search.donors() for _ in range(50)])
    assert set(trios[:, :, 0].flat) == {1, 2, 3, 4}
    assert all(len({i, *trio[:, i]}) == 4 for trio in trios for i in range(6))
    assert not dominates(search.members.F)[trios[:, 1:], trios[:, :1]].any()


@pytest.mark.parametrize(
    ("u", "expected"),
    [(0.25, "1111 1100 1100 1100"), (0.503, "1110 0001 1000 1001"), (0.51, "1100 0001 1000 1001")],
)
def test_dmbde_mutation_and_crossover(u, expected):
    # The base dominates all but itself, so only the first mutant flips where u and v differ.
    search = placed("dmbde", "1100 0011 1010 1001", [0.1, 0.5, 0.6, 0.7], u)
    search.features, search.donors = np.arange(4), lambda: np.repeat([[0], [2], [3]], 4, axis=1)
    assert text(search.breed()) == expected


def test_dmbde_cuts_the_last_front_by_resemblance():
    # The second mask has a cosine of 0.71 with the first; its three twins have at most 0.5.
    search = placed("dmbde", "100000 110000 001100 000110", [0.1, 0.5, 0.5, 0.5])
    search.select(batch("000011 111111", [0.5, 0.9]))
    assert sorted(text(search.members.X).split()) == ["000011", "000110", "001100", "100000"]


def decomposed(sizes, errors, u=0.75):
    """Twenty features, of which the first is the best, so that genes and bits line up."""
    search = placed("moead-dyn", of_sizes(sizes, 20), errors, u)
    search.single_F = np.column_stack([np.arange(20) / 20, np.ones(20)])
    search.start()
    search.genes = np.where(search.members.X, 0.9, 0.1)
    return search


def test_moead_dyn_limits():
    # Of the counts 1 to 5, fixed members have 2 and 5. The last two movers go to the middle.
    search = decomposed(np.ones(14), np.zeros(14))
    assert search.r == pytest.approx([*np.arange(9) / 8, 0.05, 0.15, 0.2, 0.1, 0.1])
    assert np.flatnonzero(search.is_neighbor[4]).tolist() == [2, 3, 4, 5]
    # With 17 members, 1, 3 and 5 are fixed, and the movers spread from the middle.
    assert 20 * decomposed(np.ones(17), np.zeros(17)).r[11:] == pytest.approx([2, 4, 2, 2, 1, 3])


def test_moead_dyn_moves_genes_and_trims_the_worst_features():
    search = decomposed([1, 2, 5, 7, 9, 9, 9, 1, 3, 4], np.zeros(10), u=0.5)
    search.draw_members = lambda *_: np.array([[3] * 10, [1] * 10])  # features 2 to 6 gain 0.56
    search.gene_of = search.gene_of[::-1]
    assert text(search.breed()[[8], ::-1]) == of_sizes([3], 20)
    assert search.trials[7, :8] == pytest.approx([0.9, 0.1, 0.6, 0.6, 0.6, 0.6, 0.6, 0.1])
    assert search.trials[8, :4] == pytest.approx([0.9, 0.9, 1, 0.6])
    search.rng.binomial, genes = lambda *_: 1, np.full((1, 2), 0.5)
    for search.rng.u, expected in ((0.25, 0.5 - 0.03247), (0.75, 0.5)):  # 1 - 0.5^(1/21) each way
        search.mutate(genes)
        assert genes[0] == pytest.approx([expected, 0.5], abs=1e-5)


def test_moead_dyn_children_replace_one_member_within_its_limit():
    # The limits are 0, 2, 5, 7, 10, 15, 20, 1, 3 and 4 features. Only two children are any good.
    search = decomposed(np.ones(10), np.full(10, 0.5), u=0.0)
    search.pools, search.trials = np.ones((10, 10), bool), np.arange(200).reshape(10, 20)
    search.compete(batch(of_sizes([6, 7, *[1] * 8], 20), [0.1, 0.1, *[0.9] * 8]))
    assert search.members.F[:, 1].tolist() == [1, 1, 1, 6, 7, 1, 1, 1, 1, 1]
    assert search.genes[3:5, 0].tolist() == [0, 20]


@pytest.mark.parametrize(("error", "expected"), [(0.1, [11, 12, 13]), (0.5, [1, 3, 4])])
def test_moead_dyn_movers_go_on_while_larger_subsets_help(error, expected):
    search = decomposed([1, 2, 5, 7, 9, 9, 9, 1, 3, 4], [0.5, 0.5, 0.5, 0.9, error, *[0.9] * 5])
    sizes = []
    for search.progress in (0.26, 0.27, 0.3, 0.52):  # ranking took 0.02
        search.movers = np.arange(10)
        sizes.append(text(search.relocate()))
    assert sizes == ["", of_sizes([6, 8, 9], 20), "", of_sizes(expected, 20)]
    assert search.movers.tolist() == [7, 8, 9]


def test_moead_dyn_redraws_equals_with_a_higher_limit():
    search = decomposed([1, 2, 3, 4, 5, 6, 7, 8, 3, 9], np.zeros(10))
    assert text(search.redraw()) == of_sizes([5], 20)
    assert search.movers.tolist() == [2]
    assert search.genes[2].tolist() == [1] * 5 + [0] * 15
