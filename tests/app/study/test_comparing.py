from PySide6.QtWidgets import QDialogButtonBox

from studies import read_rows


def test_methods_are_tuned_and_then_compared_across_generated_worlds(researcher, user, dialogs, tmp_path):
    setup, view = researcher.setup, researcher.view

    def three_small_ones(dialog):
        for name, value in (("count", 3), ("width", 5), ("height", 5)):
            dialog.boxes[name].set_value(value)
        user.click(dialog.findChild(QDialogButtonBox).button(QDialogButtonBox.StandardButton.Ok))

    user.click(setup.sections["Worlds"].header)
    dialogs.handle(three_small_ones)
    researcher.choose(setup.worlds.add, "Perfect maze")
    researcher.until(lambda: setup.worlds.list.count() == 3)
    researcher.click_row(setup.worlds.list, 0)
    user.click(setup.worlds.remove)
    user.click(setup.sections["Tune"].header)
    researcher.choose(setup.tuned.add, "(α)")
    user.enter(setup.tuned.lines["alpha"], "0; 0,5")
    researcher.run()

    assert [(one.method, one.settings) for one in researcher.results.trials if one.chosen] == [
        ("Baseline", {"alpha": 0.5}),
        ("In Trouble", {"alpha": 0.5}),
    ]
    user.pick(researcher.curves.world, "perfect_maze-5x5-2")
    researcher.settle()
    assert [(curve.label, curve.look) for curve in researcher.curves.plot.curves] == [
        ("Baseline", 0),
        ("In Trouble", 1),
    ]
    assert list(researcher.curves.plot.curves[1].band.mean) == list(researcher.results.band(3).mean)
    for page, words in ((view.across, "Probability of improvement over Baseline"), (view.tuning, "edge of its range")):
        user.click(view.tabs.tabBar(), view.tabs.tabBar().tabRect(view.tabs.indexOf(page)).center())
        researcher.until(lambda page=page: not page.picture.image.isNull())
        assert words in page.words.toPlainText()
    researcher.export(dialogs, "Scores across worlds (CSV)", tmp_path / "scores.csv")
    assert [row["method"] for row in read_rows(tmp_path / "scores.csv")] == ["Baseline", "In Trouble"]


def test_a_budget_of_episodes_gives_way_to_steps_when_a_method_relocates(researcher, user):
    setup = researcher.setup
    researcher.click_row(setup.methods.list, 1)
    user.click(setup.methods.remove)
    user.enter(setup.size_form.field("episodes"), "20")
    researcher.run()
    user.pick(researcher.curves.quantity, "Steps of each training episode")
    researcher.settle()
    assert list(researcher.curves.plot.curves[0].x) == list(range(1, 21))
    researcher.choose(setup.methods.add, "Q-learning + Bored")
    assert researcher.experiment.episodes is None and setup.size_form.field("steps").text()


def test_the_labs_choices_are_named_until_the_user_makes_their_own(researcher, user):
    setup = researcher.setup
    assert not setup.picked.isVisible()
    user.click(setup.propose)
    assert setup.picked.text().startswith("The lab chose the budget, α, ε")
    user.enter(setup.size_form.field("runs"), "5")
    assert "the budget" in setup.picked.text()
    user.enter(setup.size_form.field("steps"), "5000")
    assert setup.picked.text().startswith("The lab chose α, ε")


def test_generated_tuning_worlds_are_not_the_studys_own(researcher, user, dialogs):
    setup = researcher.setup
    for title in ("Worlds", "Tune"):
        user.click(setup.sections[title].header)
    researcher.choose(setup.tuned.add, "(α)")
    for panel in (setup.worlds, setup.tuning_worlds):
        dialogs.press("OK")
        researcher.choose(panel.add, "Perfect maze")
        researcher.until(panel.list.count)
    reported = [world.domain for world in researcher.experiment.worlds]
    assert not any(world.domain in reported for world in researcher.experiment.tune.worlds)
