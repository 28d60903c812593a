"""Does relocation pay in the gallery's worlds with keys, ice and boxes? Every method is tuned alike, on other seeds."""

import sys

from reloclab import judge, load_experiment, run_experiment

WORLDS = ("key-and-door", "three-keys", "icy-ledge", "one-box", "two-boxes")
METHODS = [
    {"name": "Baseline"},
    {"name": "In Trouble", "when": "in_trouble"},
    {"name": "Bored", "when": "bored"},
    {"name": "Largest gain", "when": "always", "where": "largest_gain"},
]

for name in sys.argv[1:] or WORLDS:
    given = load_experiment(name)
    best = given.domain.optimal_score(given.test.measure, given.test.max_steps)
    lists = {
        "alpha": [1.0, {"visits": 200}, {"visits": 50}],
        "epsilon": [0.0, 0.1],
        "initial_value": [round(best * share) for share in (0, 0.5, 1, 10)],
    }
    test = given.test.changed(every=given.steps // 400, episodes=10)
    experiment = given.changed(methods=METHODS, test=test, threshold=1.5 * best, tune={"runs": 6, **lists})
    results = run_experiment(experiment, workers=1)
    print(f"{name}: steps until the curve stays above {1.5 * best:.0f}, of {given.steps:,}")
    for verdict in judge(results, "arrival"):
        learner = results.condition(verdict.label).effective_learner
        chosen = ", ".join(f"{setting} {getattr(learner, setting)}" for setting in lists)
        late, never = results.scores(verdict.label, "late").mean(), verdict.censored
        print(f"  {verdict.label:15} {verdict.score:9,.0f} {verdict.word:20} never {never}, late {late:.0f}; {chosen}")
