from reloclab import Experiment, GridWorld, Method, Testing, judge, run_experiment
from reloclab.experiments.analysis.aggregate import aggregate
from reloclab.experiments.worlds import World


def test_sentences_name_the_world_once():
    methods = [Method(name="Idle", learner={"alpha": 0.0}), Method(name="Keen")]
    worlds = [World("hall", GridWorld.from_text("S......A"))]
    test = Testing(every=500, max_steps=50)
    results = run_experiment(Experiment(worlds=worlds, methods=methods, steps=2000, runs=4, test=test), workers=1)
    assert judge(results)[1].sentence.startswith("hall: Keen is better than Idle. ")
    assert " over 1 world. " in aggregate(results)[1].sentence
