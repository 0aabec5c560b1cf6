#!/usr/bin/env python3
"""Times stabilab beside NumPy and scikit-learn, on two threads, and as each size grows.

Needs numpy and scikit-learn, and an otherwise idle machine. Without --binary it builds the
release binary. Every time is that of a whole process, with its reading, set-up and writing.
It prints Markdown tables of medians, with the least and greatest of the rounds in brackets.
"""

import argparse
import csv
import itertools
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import assessments
import studies
from studies import Study, reseeded
from timing import (
    Run,
    in_turns,
    peak_operations_a_second,
    print_table,
    processor,
    ratios,
    run_python,
    run_stabilab,
    spread,
)

ROOT = Path(__file__).resolve().parent.parent
MEANS = ["gap_sup", "chi_bar", "diameter_bar", "rademacher"]
# The columns of summary.csv with a bracket's ends, and what the peer adds to a name for each.
BRACKET_ENDS = {"estimate": "", "upper": "_upper"}
FAMILIES = {
    "span": 'kind = "linear-span"',
    "distillation": 'kind = "distillation", learner = "ridge"',
    "bagging": 'kind = "bagging", k = 16, p = 32, cap = 2, learner = "ridge"',
}


@dataclass(frozen=True)
class Bench:
    binary: Path
    rounds: int
    seed: int
    # Multiply-adds a second.
    limit: float

    def share(self, study: Study, runs: list[Run]) -> str:
        rate = statistics.median(run.trials_a_second for run in runs)
        return f"{study.operations * rate / self.limit:.0%}"


def run_peer(program: str, study: Path, trials: int) -> Run:
    """NumPy's trials, without its set-up."""
    printed = run_python(str(studies.BASELINE / program), str(study), str(trials))
    summary = {
        name: {"estimate": estimate, "std_error": error, "trials": str(trials)}
        for name, estimate, error in csv.reader(printed.splitlines())
    }
    return Run(trials / float(summary["trials_per_second"]["estimate"]), 0.0, summary)


def compare_means(study: Study, ours: Run, peer: Run) -> tuple[float, bool]:
    """The largest difference in standard errors, and whether all are within what is allowed."""
    worst, agree = 0.0, True
    for name in MEANS:
        mean, other = (float(run.summary[name]["estimate"]) for run in (peer, ours))
        # The peer prints six decimals.
        error = (
            sum(float(run.summary[name]["std_error"]) ** 2 for run in (peer, ours)) ** 0.5 + 1e-6
        )
        worst = max(worst, abs(other - mean) / error)
        agree &= abs(other - mean) <= 4 * error + study.allowance * mean
    return worst, agree


def side_by_side(bench: Bench) -> None:
    rows, medians, all_agree = [], [], True
    for study in studies.baseline():
        rounds = []
        with reseeded(study.path, bench.seed) as next_copy:
            for _ in range(bench.rounds):
                path = next_copy()
                numpy = run_peer("baseline.py", path, study.peer_trials)
                rounds.append([numpy, *(run_stabilab(bench.binary, path, n) for n in (1, 2))])
        peer, one, two = map(list, zip(*rounds, strict=True))
        rates = [[run.trials_a_second for run in runs] for runs in (peer, one)]
        gains = [own / other for other, own in zip(*rates, strict=True)]
        medians.append(statistics.median(gains))
        worst, agree = compare_means(study, one[0], peer[0])
        all_agree &= agree
        speeds = [*map(spread, rates), spread(gains, "×"), spread(ratios(one, two), "×")]
        rows.append([study.path.stem, *speeds, f"{worst:.1f}", bench.share(study, one)])
    header = ["study", "NumPy, trials/s", "stabilab, trials/s", "ratio", "two threads against one"]
    print_table([*header, "largest difference, in standard errors", "share of the limit"], rows)
    print(f"Geometric mean: {statistics.geometric_mean(medians):.1f}×.\n")
    if not all_agree:
        sys.exit("The means disagree.")


def write_gibbs_study(folder: Path) -> Path:
    """A study of the stumps that tell a penguin's sex from its four measurements."""
    with (ROOT / "crates/study/data/penguins.csv").open() as file:
        _, *rows = (row for row in csv.reader(file) if not {"", "NA"} & set(row))
    lines = [",".join([*row[2:6], "1" if row[6] == "male" else "-1"]) for row in rows]
    (folder / "table.csv").write_text("\n".join(["a,b,c,d,y", *lines, ""]))

    path = folder / "gibbs.toml"
    path.write_text(
        "trials = 5000\nm = 100\nposteriors = 256\nmeasure = ['gap_sup', 'mi', 'cmi']\n"
        "family = { kind = 'gibbs', gamma = 100 }\ndata = { path = 'table.csv', target = 'y' }\n"
    )
    return path


def gibbs(bench: Bench) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = write_gibbs_study(Path(folder))
        peers, ours = in_turns(
            bench.rounds,
            partial(run_peer, "gibbs.py", path, 400),
            partial(run_stabilab, bench.binary, path, 1),
        )

    differences = []
    for name, (column, suffix) in itertools.product(["mi", "cmi"], BRACKET_ENDS.items()):
        peer = peers[0].summary[name + suffix]
        # The peer has far fewer trials, so its error is nearly all of the difference's.
        difference = float(ours[0].summary[name][column]) - float(peer["estimate"])
        differences.append(abs(difference) / float(peer["std_error"]))

    rates = [[run.trials_a_second for run in runs] for runs in (peers, ours)]
    gains = [own / other for other, own in zip(*rates, strict=True)]
    header = ["NumPy, trials/s", "stabilab, trials/s", "ratio"]
    row = [*map(spread, rates), spread(gains, "×"), f"{max(differences):.1f}"]
    print_table([*header, "largest difference, in standard errors"], [row])
    if max(differences) > 4:
        sys.exit("The means disagree.")


def slow_corners(bench: Bench) -> None:
    rows = []
    for study in studies.slow():
        with reseeded(study.path, bench.seed) as next_copy:
            runs = [run_stabilab(bench.binary, next_copy(), 1) for _ in range(bench.rounds)]
        seconds = [run.seconds for run in runs]
        worst = f"{max(seconds) / statistics.median(seconds):.2f}×"
        rows.append([study.path.stem, spread(seconds), worst, bench.share(study, runs)])
    print_table(["study", "s", "worst seed against the median", "share of the limit"], rows)


def run_sized(
    binary: Path,
    family: str,
    loss: str,
    trials: int = 200,
    m: int = 200,
    rows: int = 4000,
    features: int = 8,
) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "growth.toml")
        path.write_text(
            f"trials = {trials}\nm = {m}\nloss = '{loss}'\nmeasure = {[*MEANS, 'beta']}\n"
            f"family = {{ {FAMILIES[family]} }}\n"
            f'data = {{ kind = "gaussian-classes", size = {rows}, dimension = {features} }}\n'
        )
        return run_stabilab(binary, path, 2)


def cost(runs: list[Run]) -> str:
    return f"{spread([run.seconds for run in runs], ' s')}, {runs[0].megabytes:.0f} MB"


def growth(bench: Bench) -> None:
    rows, larger = [], [{"trials": 2000}, {"m": 2000}, {"rows": 40000}, {"features": 80}]
    for loss, family in itertools.product(["absolute", "squared"], FAMILIES):
        run = partial(run_sized, bench.binary, family, loss)
        base, *grown = in_turns(bench.rounds, run, *(partial(run, **size) for size in larger))
        factors = [
            f"{spread(ratios(runs, base), '×')}, {runs[0].megabytes:.0f} MB" for runs in grown
        ]
        rows.append([f"{family}, {loss}", cost(base), *factors])
    print_table(
        ["family and loss", "base", "10× trials", "10× m", "10× rows", "10× features"], rows
    )


def large(bench: Bench) -> None:
    run = partial(run_sized, bench.binary, loss="absolute")
    jobs = {
        f"{name}, 1,000,000 × 32, 4 trials": partial(run, name, trials=4, rows=10**6, features=32)
        for name in FAMILIES
    }
    jobs["span, 1,000,000 trials at m = 4 on 16 × 2"] = partial(
        run, "span", trials=10**6, m=4, rows=16, features=2
    )
    costs = map(cost, in_turns(bench.rounds, *jobs.values()))
    print_table(["study", "time and memory"], zip(jobs, costs, strict=True))


PARTS: dict[str, Callable[[Bench], None]] = {
    "side-by-side": side_by_side,
    "gibbs": gibbs,
    "slow": slow_corners,
    "growth": growth,
    "large": large,
    "assess": lambda bench: assessments.side_by_side(bench.binary, bench.rounds, bench.seed),
    "assess-large": lambda bench: assessments.large(bench.binary, bench.seed),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0, help="of the first round's data and samples")
    parser.add_argument("parts", nargs="*", help="any of: " + ", ".join(PARTS))
    arguments = parser.parse_args()
    if not set(arguments.parts) <= set(PARTS) or arguments.rounds < 1:
        parser.error(f"the parts are {', '.join(PARTS)}, and --rounds is at least 1")
    if arguments.binary is None:
        subprocess.run(["cargo", "build", "--release"], cwd=ROOT, check=True)
    binary = arguments.binary or ROOT / "target" / "release" / "stabilab"
    limit = peak_operations_a_second()
    bench = Bench(binary, arguments.rounds, arguments.seed, limit)
    print(f"CPU: {processor()}. The limit is {bench.limit / 1e9:.1f}e9 multiply-adds a second.\n")
    for part in arguments.parts or PARTS:
        PARTS[part](bench)


if __name__ == "__main__":
    main()
