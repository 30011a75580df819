"""One update of each paper's algorithm, worked by hand with fixed random numbers."""

import numpy as np
import pytest
from pymoo.optimize import minimize
from pymoo.problems import get_problem

from pymoo_fs import FeatureSelectionProblem
from pymoo_fs.algorithms import BMSGO, GWOSRS, IBBO, MHGS, MSGO, NCOBLMOFSA, Members
from pymoo_fs.algorithms.core import transfer
from pymoo_fs.algorithms.core.gradient import amplitude, escape_jump, gradient_rule
from pymoo_fs.algorithms.core.pareto import crowding, pareto_order
from pymoo_fs.algorithms.gwo_srs import TRANSFERS


class Fixed:
    """Every uniform draw is u, and every standard normal one is g."""

    def __init__(self, u, g=1.0):
        self.u, self.g = u, g

    def random(self, size=()):
        return np.full(size, self.u)

    def uniform(self, low, high, size):
        return low + (high - low) * self.random(size)

    def integers(self, high, size):
        return (high * self.random(size)).astype(int)

    def choice(self, options, size):
        return options[self.integers(len(options), size)]

    def standard_normal(self, size):
        return np.full(size, self.g)

    def normal(self, mean, sigma, size):
        return mean + sigma * self.standard_normal(size)

    def chisquare(self, degrees, size):
        return np.full(size, float(degrees))


def members(X, fitness, F=None):
    X, fitness = np.array(X), np.array(fitness, float)
    X = X[:, None] if X.ndim == 1 else X
    return Members(X, X > 0.5, fitness[:, None] if F is None else np.array(F), fitness)


def placed(search, X, fitness, rng, progress=0.0, F=None):
    search.members = members(X, fitness, F)
    search.best = search.members[np.argmin(fitness)]
    search.rng, search.progress = rng, progress
    search.begin(search.members)
    return search


def test_msgo():
    search = placed(MSGO(pop_size=2), [0.8, 0.2], [0.1, 0.3], Fixed(0.75))
    assert search.improve().ravel() == pytest.approx([0.16, 0.04 + 0.75 * 0.6])
    assert search.acquire().ravel() == pytest.approx([0.8 + 0.75 * 0.6, 0.2 + 2 * 0.75 * 0.6])
    search.rng = Fixed(0.5)  # at most SAP: the member that is ahead restarts
    assert search.acquire().ravel() == pytest.approx([0.5, 0.8])


def test_greedy_replacement_is_strict():
    search = placed(MSGO(pop_size=3), [0.1, 0.2, 0.3], [0.5, 0.5, 0.5], None)
    search.movers = np.array([1, 2])
    search.keep_better(members([0.8, 0.9], [0.5, 0.4]))
    assert search.members.X.ravel().tolist() == [0.1, 0.2, 0.9]


@pytest.mark.parametrize(
    ("variant", "expected"), [("S", [[1, 1, 0], [1, 1, 0]]), ("V", [[0, 0, 0], [0, 0, 0]])]
)
def test_bmsgo(variant, expected):
    # v = [0.2, 0.2, 0] and [0.52, 0.2, -0.32]; S(0.2) = 0.55 and V(0.52) = 0.49.
    X = np.array([[1, 1, 0], [0, 1, 1]], bool)
    search = placed(BMSGO(pop_size=2, variant=variant, rule="set"), X, [0.1, 0.3], Fixed(0.52))
    assert search.improve().tolist() == expected
    search.rng = Fixed(0.15)  # the second v is now [0.15, 0.2, 0.05]; V(0.15) = 0.149
    assert search.improve()[1].tolist() == ([1, 1, 1] if variant == "S" else [0, 1, 0])


def test_the_v_shape_flips_bits_and_the_s_shape_sets_them():
    X = np.array([[1, 1, 0], [0, 1, 1]], bool)
    v, s = (placed(BMSGO(pop_size=2, variant=k), X, [0.1, 0.3], Fixed(0.15)) for k in "VS")
    assert (v.improve()[1].tolist(), s.improve()[1].tolist()) == ([0, 0, 1], [1, 1, 1])


def test_transfer_functions():
    z = np.array([0, 0.2, 0.5, 1, -1])
    assert transfer.erf(z) == pytest.approx([0, 0.1979, 0.4691, 0.7899, 0.7899], abs=1e-4)
    at_one = {"S1": 0.7311, "S2": 0.9933, "V1": 0.7616, "V2": 0.7071, "V3": 0.6391, "U": 1}
    assert {name: f(1.0) for name, f in TRANSFERS.items()} == pytest.approx(at_one, abs=1e-4)
    assert TRANSFERS["S2"](np.array([-1e9, 1e9])).tolist() == [0, 1]


def test_gwo_srs():
    X = np.array([[1, 1, 0, 0], [1, 0, 0, 0], [1, 0, 1, 0], [1, 0, 0, 0], [0, 0, 0, 1]], bool)
    search = placed(GWOSRS(pop_size=5), X, [0.1, 0.2, 0.3, 0.4, 0.5], Fixed(0.75), progress=1.0)
    search.previous_fitness = np.array([0.1, 0.2, 0.3, 0.1, 0.6])
    betas, omegas = search.hierarchy()
    assert (betas.tolist(), omegas.tolist()) == ([0, 1, 4, 3], [2])
    assert search.layer_shares(betas, omegas) == pytest.approx([0.5, 0.25, 0.25])
    # Only bit 0 is led by a 1 with a chance above 0.75. With a = 2 the step is |0 - x| elsewhere.
    assert search.hunt().tolist() == (X | [1, 0, 0, 0]).tolist()
    search.progress = 0.0  # a = 0, so no step
    assert search.hunt().tolist() == [[1, 0, 0, 0]] * 5

    search.problem = FeatureSelectionProblem(np.eye(20, 4), np.arange(20) % 2)
    assert search.repel_alpha().tolist() == [[0, 1, 0, 0], [1, 0, 0, 0]]
    assert len(search.repel_alpha()) == 0


def test_ibbo():
    search = IBBO(pop_size=4, n_elites=1)
    placed(search, [0.8, 0.6, 0.4, 0.2], [1, 2, 3, 4], Fixed(0.25), progress=0.75)
    # All but the best immigrate, from the best. Then the worst two add 0.5 sin(pi/2) |0.2 - 0.8|.
    assert search.evolve().ravel() == pytest.approx([0.8, 0.8, 1.1, 1.1])
    search.rng = Fixed(0.75)  # only the worst immigrates, from the second; sin(3 pi/2) = -1
    assert search.evolve().ravel() == pytest.approx([0.8, 0.6, 0.4 - 0.5 * 0.2, 0.6])
    search.keep_elites(members([0.1, 0.3, 0.5, 0.7], [9, 0.5, 7, 8]))
    assert search.members.X.ravel().tolist() == [0.3, 0.8, 0.5, 0.7]


def test_mhgs():
    X, fitness = np.array([0.8, 0.6, 0.4, 0.2]), [0.1, 0.2, 0.3, 0.5]
    search = placed(MHGS(pop_size=4), X, fitness, Fixed(0.25), progress=0.5)
    assert search.produce().ravel() == pytest.approx(0.75 * X + 0.0625)
    assert search.forage().ravel() == pytest.approx(0.8 - 0.5 * 0.5 * (0.8 - X))  # R W2 |b - x|
    assert search.hunger.tolist() == [0, 125, 125, 125]

    search = placed(MHGS(pop_size=4, l=1), X, fitness, Fixed(0.5))  # R = 0, W1 = H N / SH * 0.5
    assert search.forage().ravel() == pytest.approx(np.array([0, 2, 2, 2]) / 3 * 0.8)
    search = placed(MHGS(pop_size=4, l=1, foraging="original"), X, fitness, Fixed(0.5, g=0.1))
    assert search.forage().ravel() == pytest.approx(1.1 * X)


def test_local_escape():
    assert [amplitude(t) for t in (0, 0.5, 1)] == pytest.approx([0.9986, 0.5323, 0.1380], abs=1e-4)
    x, one = np.array([[0.5]]), np.array([[1.0]])
    # slope = 0.2; with equal draws yp - yq = 2 * 0.5 * 0.5 * dx = 0.1, and eps = 0.0025.
    assert gradient_rule(x, x, 0.2 * one, one, 0 * one, one, Fixed(0.5)) == pytest.approx(
        0.2 / 0.1025
    )
    # n = (0.5, 0.25, 0.25), xk = 0.25, f1 = -0.5.
    jump = escape_jump(x, 0.4 * one, 0.9 * one, 0.2 * one, x, 0.25 * one, one, Fixed(0.25))
    assert jump == pytest.approx(0.5 - 0.5 * (0.45 - 0.0625) + (0.1 + 0.05) / 2)


def test_ncobl_mofsa():
    X, F = [0.9, 0.1, 0.2, 0.2], [[0.1, 1], [0.2, 1], [0.3, 1], [0.4, 1]]
    search = NCOBLMOFSA(pop_size=4, migrant_share=0.25)
    placed(search, X, [1, 2, 3, 4], Fixed(0.5, g=0.5), F=F)
    assert search.oppose().ravel() == pytest.approx([0.1, 0.6, 0.5, 0.5])
    # The leader is 0.9. One member migrates, int(0.5 * 3) forages, and the rest migrate.
    assert search.fly().ravel() == pytest.approx([0.9, (0.1 + 0.5 * 0.45) / 8, 0.62, 0.62])


def test_pareto_order():
    F = np.array([[0.5, 5], [0.1, 9], [0.3, 2], [0.4, 1], [0.2, 3], [0.3, 2]])
    assert crowding(F[1:5], np.zeros(4, int)) == pytest.approx(
        [np.inf, 2 / 3 + 2 / 8, np.inf, 2 / 3 + 7 / 8]
    )
    assert pareto_order(np.eye(5, dtype=bool)[[0, 1, 2, 3, 4, 2]], F).tolist() == [1, 3, 4, 2, 0, 5]


@pytest.mark.parametrize("search", [MSGO(), IBBO(), MHGS(), NCOBLMOFSA()])
def test_real_problems(search):
    sphere = get_problem("sphere")
    result = minimize(sphere, search, ("n_eval", 3000), seed=1)
    at_random = sphere.evaluate(np.random.default_rng(1).random((3000, 10))).min()
    assert sphere.evaluate(result.X) == result.F
    assert result.F[0] < at_random


def test_unsuitable_problems_are_refused():
    with pytest.raises(ValueError, match="needs a FeatureSelectionProblem"):
        minimize(get_problem("sphere"), GWOSRS())
    with pytest.raises(ValueError, match="one objective"):
        minimize(get_problem("zdt1"), IBBO())
