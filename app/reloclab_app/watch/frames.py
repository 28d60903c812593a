from reloclab_app.worlds.frames import Frame, RunFrame

__all__ = ["Frame", "RunFrame"]
