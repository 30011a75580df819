"""What reproduce.py runs of each paper, so that all of it takes under an hour on one core."""

# The paper's own algorithms, its parent and NSGA-II, out of algorithms/PAPER.toml.
LINE_UPS = {
    "bmsgo": ["v-bmsgo", "s-bmsgo", "msgo", "nsga2"],
    "gwo_srs": ["gwo-srs", "bgwo1", "nsga2"],
    "ibbo": ["ibbo", "bbo", "nsga2"],
    "mhgs": ["mhgs", "hgs", "nsga2"],
    "ncobl_mofsa": ["ncobl-mofsa", "mofsa", "nsga2"],
}

FEWEST_RUNS = 5
RUNS = {
    "bmsgo": dict.fromkeys(
        ["heart", "ionosphere", "lymphography", "penglung", "sonar", "wine", "zoo"], 20
    )
    | dict.fromkeys(["breast_ew", "congress", "dermatology", "spect", "vote"], 10),
    "gwo_srs": {"wine": 20, "zoo": 20},
    "ibbo": {},
    "mhgs": {"parkinsons_replicated": 30, "heart": 10, "sonar": 10, "vote": 10},
    "ncobl_mofsa": {},
}

# Sets on which a run ends after fewer evaluations than the paper's budget.
EVALS = {
    "bmsgo": {"krvskp": 300, "waveform": 300, "clean2": 80},
    "gwo_srs": {"semeion": 100, "krvskp": 70, "waveform": 70, "clean2": 30},
    "ibbo": {
        "meter_c": 500,
        "meter_d": 500,
        "prostate_tumor": 200,
        "leukemia2": 200,
        "land_cover": 80,
    },
    "mhgs": {"prostate_tumor": 1000},
    "ncobl_mofsa": {"spambase": 300, "madelon": 300, "isolet": 50},
}

# The paper's 50 members would spend isolet's budget before their first move, and would hold most
# of the 63 subsets of liver_disorders, which leaves nothing to search for.
MEMBERS = {"isolet": 10, "liver_disorders": 10}
