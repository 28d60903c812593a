import pytest

gymnasium = pytest.importorskip("gymnasium")


@pytest.mark.parametrize("name", ["five-by-five", "key-and-door", "one-box"])
def test_maps_with_their_own_tiles_pass_the_checker(name):
    from gymnasium.utils.env_checker import check_env

    check_env(gymnasium.make(f"reloclab.gym:reloclab/{name}-v0", gamma=0.5).unwrapped)


def test_a_restore_brings_back_items_coins_and_boxes():
    from reloclab import GridWorld
    from reloclab.gym import GridEnv

    tile = {"k": {"gives": "key"}, "c": {"reward": 5, "once": True}, "$": {"box": True}, "o": {"box_target": True}}
    env = GridEnv(GridWorld.from_text("Skc$.o", tile=tile), "ansi", slip_probability=0)
    env.reset(seed=0)
    before = env.snapshot()
    for _ in range(2):
        assert env.render() == "@kc$.o\n"
        assert [env.step(1)[1] for _ in range(3)] == [-1, 4, -1]
        assert env.render() == "S..@$o\n"
        assert env.step(1)[1:3] == (0, True)
        env.restore(before)
