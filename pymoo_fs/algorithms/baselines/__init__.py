"""The standard searches that papers compare against. DAEA and SparseEA are from `rivals`."""

from pymoo_fs.algorithms.baselines.ant_lion import ALO, BALO
from pymoo_fs.algorithms.baselines.bat import BA
from pymoo_fs.algorithms.baselines.bbo_and_hgs import BBO, HGS
from pymoo_fs.algorithms.baselines.bee_colony import ABC
from pymoo_fs.algorithms.baselines.brain_storm import BSO
from pymoo_fs.algorithms.baselines.crow import CSA
from pymoo_fs.algorithms.baselines.cuckoo import CS
from pymoo_fs.algorithms.baselines.gbo import GBO
from pymoo_fs.algorithms.baselines.grasshopper import GOA
from pymoo_fs.algorithms.baselines.grey_wolf import BGWO1, GWO
from pymoo_fs.algorithms.baselines.harmony import HS
from pymoo_fs.algorithms.baselines.hawks import HHO
from pymoo_fs.algorithms.baselines.moth_flame import MFO
from pymoo_fs.algorithms.baselines.multiverse import MVO
from pymoo_fs.algorithms.baselines.nsga2 import TextbookNSGA2
from pymoo_fs.algorithms.baselines.pareto_colony import BMOABCStyle
from pymoo_fs.algorithms.baselines.salp import SSA
from pymoo_fs.algorithms.baselines.sine_cosine import SCA
from pymoo_fs.algorithms.baselines.stock import DE, GA, PSO
from pymoo_fs.algorithms.baselines.stock_fronts import MOEAD, NSGA3, SMSEMOA, SPEA2, RealNSGA3
from pymoo_fs.algorithms.baselines.tlbo import TLBO
from pymoo_fs.algorithms.baselines.whale import WOA
from pymoo_fs.algorithms.core.entry import Entry
from pymoo_fs.algorithms.rivals.daea import DAEA
from pymoo_fs.algorithms.rivals.sparse_ea import SparseEA

__all__ = [
    "ABC",
    "ALO",
    "BA",
    "BALO",
    "BASELINES",
    "BBO",
    "BGWO1",
    "BSO",
    "CS",
    "CSA",
    "DAEA",
    "DE",
    "GA",
    "GBO",
    "GOA",
    "GWO",
    "HGS",
    "HHO",
    "HS",
    "MFO",
    "MOEAD",
    "MVO",
    "NSGA3",
    "PSO",
    "SCA",
    "SMSEMOA",
    "SPEA2",
    "SSA",
    "TLBO",
    "WOA",
    "BMOABCStyle",
    "RealNSGA3",
    "SparseEA",
    "TextbookNSGA2",
]

_BINARY = "Fair bits, two-point crossover and bit flips."
_DEB_AND_JAIN = "Deb and Jain 2014, doi:10.1109/TEVC.2013.2281535"

BASELINES: dict[str, Entry] = {
    "nsga2-textbook": Entry(
        TextbookNSGA2,
        "NSGA-II from fair bits",
        "Deb et al. 2002, doi:10.1109/4235.996017",
        "Two-point crossover, bit flips and no repeated masks.",
    ),
    "moead": Entry(
        MOEAD,
        "pymoo's MOEA/D",
        "Zhang and Li 2007, doi:10.1109/TEVC.2007.892759",
        f"{_BINARY} Subproblems are drawn with replacement.",
    ),
    "nsga3": Entry(NSGA3, "pymoo's NSGA-III", _DEB_AND_JAIN, _BINARY),
    "nsga3-real": Entry(
        RealNSGA3,
        "pymoo's NSGA-III on real genes",
        _DEB_AND_JAIN,
        "A threshold selects features. It stands in for MMFS, and is no reproduction of it.",
    ),
    "spea2": Entry(SPEA2, "pymoo's SPEA2", "Zitzler et al. 2001, TIK-Report 103", _BINARY),
    "sms-emoa": Entry(
        SMSEMOA,
        "pymoo's SMS-EMOA",
        "Beume et al. 2007, doi:10.1016/j.ejor.2006.08.008",
        f"{_BINARY} A generation is one batch.",
    ),
    "b-moabc-style": Entry(
        BMOABCStyle,
        "Bee colony in the style of B-MOABC",
        "After Hancer et al. 2018, doi:10.1016/j.ins.2017.09.028",
        "Every step is reconstructed; it is no reproduction.",
    ),
    "pso": Entry(
        PSO,
        "pymoo's particle swarm",
        "Kennedy and Eberhart 1995, doi:10.1109/ICNN.1995.488968",
        "Inertia falls from 0.9 to 0.4; pymoo's adaptation and mutation are off.",
    ),
    "ga": Entry(
        GA,
        "pymoo's binary genetic algorithm",
        "Holland 1975, Adaptation in Natural and Artificial Systems",
        "pymoo's tournaments, elitism and removal of duplicates.",
    ),
    "de": Entry(
        DE,
        "pymoo's differential evolution",
        "Storn and Price 1997, J. Global Optim.",
        "rand/1/bin; pymoo's extra mutation is off.",
    ),
    "cs": Entry(
        CS,
        "Cuckoo search",
        "Yang and Deb 2009, NaBIC",
        "Discovery moves coordinates instead of restarting whole nests.",
    ),
    "hs": Entry(
        HS,
        "Harmony search",
        "Geem et al. 2001, Simulation",
        "A generation improvises a batch instead of one harmony.",
    ),
    "ba": Entry(
        BA,
        "Bat algorithm",
        "Yang 2010, NICSO",
        "The walk of Yang's later code, relative to the range.",
    ),
    "tlbo": Entry(
        TLBO,
        "Teaching-learning-based optimisation",
        "Rao et al. 2011, doi:10.1016/j.cad.2010.12.015",
        "Each phase is one batch.",
    ),
    "gwo": Entry(
        GWO,
        "Grey wolf optimiser",
        "Mirjalili et al. 2014, doi:10.1016/j.advengsoft.2013.12.007",
        "The leaders are the three best distinct subsets, which may tie.",
    ),
    "bgwo1": Entry(
        BGWO1,
        "Binary grey wolves, first approach",
        "Emary et al. 2016, doi:10.1016/j.neucom.2015.06.083",
        "Leaders as in gwo.",
    ),
    "csa": Entry(
        CSA,
        "Crow search",
        "Askarzadeh 2016, Comput. Struct.",
        "A flight out of bounds is dropped without being evaluated.",
    ),
    "goa": Entry(
        GOA,
        "Grasshopper optimisation",
        "Saremi et al. 2017, doi:10.1016/j.advengsoft.2017.01.004",
        "Distances are over all coordinates of the unit box.",
    ),
    "mvo": Entry(
        MVO,
        "Multi-verse optimiser",
        "Mirjalili et al. 2016, doi:10.1007/s00521-015-1870-7",
        "The roulette weighs by reciprocal fitness.",
    ),
    "ssa": Entry(
        SSA,
        "Salp swarm",
        "Mirjalili et al. 2017, doi:10.1016/j.advengsoft.2017.07.002",
        "Half of the chain leads, as in most implementations.",
    ),
    "sca": Entry(
        SCA,
        "Sine cosine algorithm",
        "Mirjalili 2016, doi:10.1016/j.knosys.2015.12.022",
        "The sine serves for the cosine too, which has the same distribution.",
    ),
    "woa": Entry(
        WOA,
        "Whale optimisation",
        "Mirjalili and Lewis 2016, doi:10.1016/j.advengsoft.2016.01.008",
        "An exploring whale follows one random whale in all coordinates.",
    ),
    "hho": Entry(
        HHO,
        "Harris hawks optimisation",
        "Heidari et al. 2019, doi:10.1016/j.future.2019.02.028",
        "Second dives are a batch of their own.",
    ),
    "alo": Entry(
        ALO,
        "Ant lion optimiser",
        "Mirjalili 2015, doi:10.1016/j.advengsoft.2015.01.010",
        "Coordinates share a pool of random walks.",
    ),
    "balo": Entry(
        BALO,
        "Binary ant lion optimiser",
        "Emary et al. 2016, doi:10.1016/j.neucom.2016.03.101",
        "The crossover approach, reconstructed from a public implementation.",
    ),
    "mfo": Entry(
        MFO,
        "Moth-flame optimisation",
        "Mirjalili 2015, Knowl.-Based Syst.",
        "A moth's distance is to its own flame even once that is out.",
    ),
    "gbo": Entry(
        GBO,
        "Gradient-based optimiser",
        "Ahmadianfar et al. 2020, doi:10.1016/j.ins.2020.06.037",
        "Follows the authors' code, with the gradient rule and jump of mhgs.",
    ),
    "bso": Entry(
        BSO,
        "Brain storm optimisation",
        "Shi 2011, ICSI",
        "Reconstructed from public implementations; the noise is relative to the range.",
    ),
    "abc": Entry(
        ABC,
        "Artificial bee colony",
        "Karaboga and Basturk 2007, J. Global Optim.",
        "The onlookers are one batch.",
    ),
    "bbo": Entry(
        BBO,
        "Biogeography-based optimisation",
        "Simon 2008, IEEE Trans. Evol. Comput.",
        "A constant mutation rate, and no removal of duplicates.",
    ),
    "hgs": Entry(
        HGS,
        "Hunger games search",
        "Yang et al. 2021, Expert Syst. Appl.",
        "mhgs with its additions switched off.",
    ),
}
