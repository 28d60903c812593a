from reloclab_app.worlds.stage import Probe, Stage

__all__ = ["Probe", "Stage"]
