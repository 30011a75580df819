"""What reproduce.py leaves out on the largest sets. Every run has its paper's whole budget."""

# Each paper's own algorithms and its parent, which stand beside both NSGA-IIs on every set.
FAMILIES = {
    "bmsgo": ["v-bmsgo", "s-bmsgo", "msgo"],
    "gwo_srs": ["gwo-srs", "bgwo1"],
    "ibbo": ["ibbo", "bbo"],
    "mhgs": ["mhgs", "hgs"],
    "ncobl_mofsa": ["ncobl-mofsa", "mofsa"],
}
STANDARDS = ["nsga2", "nsga2-textbook"]

FEWER_RUNS = {
    "bmsgo": {"semeion": 5, "krvskp": 5, "waveform": 5, "clean2": 3},
    "gwo_srs": {"semeion": 3, "krvskp": 3, "waveform": 3, "clean2": 2},
    "ibbo": {"9_tumors": 3, "prostate_tumor": 3, "leukemia2": 3, "land_cover": 3},
    "mhgs": {"prostate_tumor": 5},
    "ncobl_mofsa": {"spambase": 3, "madelon": 3, "isolet": 1},
}
NO_OTHER_RIVALS = ["clean2", "land_cover", "isolet"]
