from reloclab import run_experiment
from reloclab.experiments.running import runner
from reloclab_app.study.study_folders import recent_folders
from studies import results_proper, small_experiment


def test_a_running_study_fills_in_is_frozen_and_resumes_after_quitting(
    researcher, user, dialogs, stuck_after_three_runs, next_day, tmp_path
):
    user.press("Ctrl+R")
    researcher.until(lambda: researcher.cells("Runs") == ["2", "1"])
    assert "Mean of 1 to 2 runs" in researcher.curves.caption.text()
    researcher.until(lambda: "3 of 8 runs" in researcher.study.status)
    user.enter(researcher.setup.size_form.field("steps"), "2000")
    dialogs.press("Quit")
    dialogs.press("Discard")
    assert researcher.window.close()

    stuck_after_three_runs()
    returned = next_day()
    returned.settle()
    assert "stopped at 3 of 8 runs" in returned.view.title.text()
    user.click(returned.view.resume)
    returned.settle()
    assert returned.cells("Runs") == ["4", "4"] and not returned.view.resume.isVisible()
    run_experiment(small_experiment(), tmp_path)
    assert results_proper(returned.view.studies[0].folder) == results_proper(tmp_path)


def test_stop_keeps_the_runs_and_more_runs_add_to_the_same_study(researcher, user, dialogs, stuck_after_three_runs):
    user.press("Ctrl+R")
    researcher.until(lambda: researcher.cells("Runs") == ["2", "1"])
    researcher.menu("Run", "Stop")
    researcher.settle()
    stuck_after_three_runs()
    user.enter(researcher.setup.size_form.field("runs"), "5")
    researcher.until(lambda: researcher.setup.needs.text().startswith("7 runs to do"))
    researcher.run()
    assert researcher.cells("Runs") == ["5", "5"] and len(recent_folders()) == 1

    user.enter(researcher.setup.size_form.field("seed"), "1")
    researcher.run()
    assert len(recent_folders()) == 2
    dialogs.press("Delete")
    researcher.menu("File", "Delete this study")
    researcher.until(lambda: len(recent_folders()) == 1)


def test_a_folder_with_another_experiment_is_refused(researcher, dialogs, tmp_path):
    (tmp_path / "curves.csv").write_text("mine")
    dialogs.choose(tmp_path)
    dialogs.press("OK")
    researcher.menu("Run", "Run in a folder")
    researcher.until(lambda: not dialogs.answers)
    assert "curves.csv" in dialogs.messages[0] and (tmp_path / "curves.csv").read_text() == "mine"


def test_the_scheduler_field_decides_where_runs_are_computed(researcher, user, monkeypatch):
    asked, start_workers = [], runner.start_workers

    def locally(results, count, scheduler):
        asked.append(scheduler)
        return start_workers(results, count, None)

    monkeypatch.setattr(runner, "start_workers", locally)
    user.click(researcher.setup.sections["Cluster"].header)
    user.enter(researcher.setup.scheduler, " tcp://cluster.invalid:8786 ")
    researcher.run()
    assert asked == ["tcp://cluster.invalid:8786"]


def test_a_run_sent_to_watch_replays_exactly(researcher, user):
    researcher.run()
    user.enter(researcher.verdicts.run, "3")
    user.click(researcher.verdicts.watch)
    watch = researcher.window.show_workspace("watch")
    researcher.until(lambda: watch.frame)
    watch.controls.speed.set_speed(1e7)
    watch.controls.start()
    researcher.until(lambda: watch.frame.finished)
    assert list(watch.frame.runs[0].curve["performance"]) == list(researcher.results.curve("In Trouble", 3))
    assert watch.frame.runs[0].relocations == researcher.results.scores("In Trouble", "relocations")[3]


def test_reproduce_shows_the_claims_and_figures(researcher, dialogs, monkeypatch):
    from reloclab.experiments.paper import reproduce
    from reloclab.experiments.paper.claims import Finding
    from reloclab_resources import ROOT

    def instantly(out, quick, **options):
        assert quick
        finding = Finding(2, "Bored converges sooner", "literal", "holds", "953k")
        return reproduce.Reproduction([finding], {"Figure 4: the Maze": ROOT / "look" / "icon.svg"})

    monkeypatch.setattr(reproduce, "reproduce", instantly)
    dialogs.press("Quick")
    researcher.menu("Run", "Reproduce the paper")
    paper = researcher.study.paper
    researcher.until(paper.isVisible)
    assert [paper.claims.item(0, column).text() for column in (0, 3)] == ["2", "holds"]
    assert paper.tabText(1) == "Figure 4"
