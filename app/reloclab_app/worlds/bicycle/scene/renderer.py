"""Draws a scene with OpenGL 2.1, off screen.

The window itself never becomes an OpenGL surface, so it works without a driver and is cheap to repaint with a software
one. Importing this module loads the system's OpenGL library, and may fail.
"""

import ctypes
from collections.abc import Callable, Hashable
from typing import NamedTuple

import numpy as np
from OpenGL import GL
from OpenGL.raw.GL.VERSION.GL_2_0 import glVertexAttribPointer
from PySide6.QtCore import QSize, QThread
from PySide6.QtGui import QImage, QOffscreenSurface, QOpenGLContext
from PySide6.QtOpenGL import (
    QOpenGLFramebufferObject,
    QOpenGLFramebufferObjectFormat,
    QOpenGLShader,
    QOpenGLShaderProgram,
)

from reloclab.domains.bicycle.world import Bicycle
from reloclab_app.worlds.bicycle.scene import scenery, sky
from reloclab_app.worlds.bicycle.scene.camera import Camera
from reloclab_app.worlds.bicycle.scene.figure import figure
from reloclab_app.worlds.bicycle.scene.land import KERB_WIDTH, half_width
from reloclab_app.worlds.bicycle.scene.meshes import BONE, COLOUR, NORMAL, POSITION, Mesh, merge, rgba, strokes
from reloclab_app.worlds.bicycle.scene.pose import BONE_COUNT, place_bones
from reloclab_app.worlds.bicycle.scene.scene import ALARM, GHOST, TRAIL_COLOURS, Scene
from reloclab_app.worlds.bicycle.scene.space import Floats, moved

_KEPT = 2
"""Of each mesh and target, since the two pictures of a race take turns."""
_ATTRIBUTES = {"position": POSITION, "normal": NORMAL, "colour": COLOUR, "bone": BONE}
_UNIFORMS = ("camera", "bones", "sun", "light", "haze", "tint", "opacity")

# Bones place vertices relative to the eye, which keeps single precision exact enough far down the road.
_VERTEX_SHADER = f"""#version 120
attribute vec3 position, normal;
attribute vec4 colour;
attribute float bone;
uniform mat4 camera, bones[{BONE_COUNT}];
uniform vec4 sun, light, tint;
uniform float opacity;
varying vec4 shade;
varying vec3 place;
void main() {{
    mat4 placing = bones[int(bone)];
    place = (placing * vec4(position, 1.0)).xyz;
    vec3 lit = mix(colour.rgb, tint.rgb, tint.a);
    vec3 facing = mat3(placing) * normal;
    if (dot(facing, facing) > 0.0) {{
        facing = normalize(facing);
        vec3 to_eye = normalize(-place);
        vec3 skylight = mix(vec3(0.42, 0.41, 0.38), vec3(0.62, 0.66, 0.74), 0.5 + 0.5 * facing.z);
        lit *= skylight + vec3(0.56, 0.52, 0.44) * max(dot(facing, sun.xyz), 0.0);
        lit += 0.2 * pow(max(dot(facing, normalize(sun.xyz + to_eye)), 0.0), 24.0);
        lit += 0.1 * pow(1.0 - min(abs(dot(facing, to_eye)), 1.0), 3.0);
    }}
    shade = vec4(lit * light.rgb, colour.a * opacity);
    gl_Position = camera * vec4(place, 1.0);
}}"""
_FRAGMENT_SHADER = """#version 120
uniform vec4 haze;
varying vec4 shade;
varying vec3 place;
void main() {
    float clear = max(1.0 - dot(place.xy, place.xy) * haze.a, 0.0);
    gl_FragColor = vec4(mix(haze.rgb, shade.rgb, clear * clear), shade.a);
}"""


class _Loaded(NamedTuple):
    key: Hashable
    buffers: list[int]
    corners: int


class Renderer:
    """Raises RuntimeError, with the reason, where OpenGL cannot be had."""

    def __init__(self, surface: QOffscreenSurface) -> None:
        self._surface, self._context = surface, QOpenGLContext()
        if not self._context.create() or not self._context.makeCurrent(surface):
            raise RuntimeError("no OpenGL driver was found")
        version = self._context.format().majorVersion(), self._context.format().minorVersion()
        if self._context.isOpenGLES() or version < (2, 1):
            raise RuntimeError("the graphics driver offers less than OpenGL 2.1")
        self._program = program = QOpenGLShaderProgram()
        program.addShaderFromSourceCode(QOpenGLShader.ShaderTypeBit.Vertex, _VERTEX_SHADER)
        program.addShaderFromSourceCode(QOpenGLShader.ShaderTypeBit.Fragment, _FRAGMENT_SHADER)
        for index, name in enumerate(_ATTRIBUTES):
            program.bindAttributeLocation(name, index)
            GL.glEnableVertexAttribArray(index)
        if not program.link() or not program.bind():
            raise RuntimeError(f"the graphics driver refused a shader: {program.log().strip()}")
        self._uniforms = {name: program.uniformLocation(name) for name in _UNIFORMS}
        self._meshes: dict[str, list[_Loaded]] = {}
        """By name, the one in use last."""
        self._targets: list[tuple[QOpenGLFramebufferObject, QOpenGLFramebufferObject]] = []
        self._eye = np.zeros(3)
        driver = GL.glGetString(GL.GL_RENDERER).lower()
        self.in_software = any(
            word in driver for word in (b"llvmpipe", b"softpipe", b"software", b"basic render", b"swrast")
        )
        self._set("sun", np.append(sky.SUN, 0))
        GL.glEnable(GL.GL_CULL_FACE)
        GL.glDepthFunc(GL.GL_LEQUAL)
        GL.glBlendFuncSeparate(GL.GL_SRC_ALPHA, GL.GL_ONE_MINUS_SRC_ALPHA, GL.GL_ZERO, GL.GL_ONE)
        GL.glStencilFunc(GL.GL_EQUAL, 0, 255)
        GL.glStencilOp(GL.GL_KEEP, GL.GL_KEEP, GL.GL_INCR)

    def hand_over(self, thread: QThread) -> None:
        self._context.doneCurrent()
        self._context.moveToThread(thread)
        self._program.moveToThread(thread)

    def render(self, scene: Scene, camera: Camera, daylight: sky.Daylight, size: QSize) -> QImage:
        self._context.makeCurrent(self._surface)
        smooth, plain = self._targets_of(size)
        smooth.bind()
        GL.glViewport(0, 0, size.width(), size.height())
        GL.glClearColor(*rgba(daylight.haze).tolist())
        GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT | GL.GL_STENCIL_BUFFER_BIT)
        self._eye, projection = camera.frame(scene, size.width() / size.height())
        GL.glUniformMatrix4fv(self._uniforms["camera"], 1, True, np.float32(projection @ moved(self._eye)))
        square = np.round(scene.pose.centre / scenery.SQUARE) * scenery.SQUARE
        self._draw_ground(scene, daylight, square)
        self._draw_solids(scene, square)
        # Waiting here lets go of the interpreter, which Qt's calls would keep from the training thread as they wait.
        GL.glFinish()
        QOpenGLFramebufferObject.blitFramebuffer(plain, smooth)
        GL.glFinish()
        return plain.toImage()

    def _draw_ground(self, scene: Scene, daylight: sky.Daylight, square: Floats) -> None:
        """Flat things need no depth: each is painted over the last."""
        GL.glDisable(GL.GL_DEPTH_TEST)
        self._set("light", np.ones(4))
        self._set("haze", np.zeros(4))
        self._use("sky", daylight, lambda: sky.sky(daylight))
        self._draw("sky", moved(self._eye * (1, 1, 0)))
        self._set("light", rgba(daylight.light))
        self._set("haze", np.append(rgba(daylight.haze)[:3], scenery.SIGHT**-2))
        # Inside a bend that is tighter than the lane is wide, the road folds over.
        GL.glDisable(GL.GL_CULL_FACE)
        self._draw_scenery("ground", scenery.ground, scene, square)
        GL.glEnable(GL.GL_CULL_FACE)
        self._use("trails", object(), lambda: _trails(scene).shifted(-square))
        self._draw("trails", moved(square))

    def _draw_scenery(self, name: str, build: Callable[[Bicycle, Floats], Mesh], scene: Scene, square: Floats) -> None:
        self._use(name, (scene.world, *square.tolist()), lambda: build(scene.world, square).shifted(-square))
        self._draw(name, moved(square))

    def _draw_solids(self, scene: Scene, square: Floats) -> None:
        bones, flatten = place_bones(scene.pose), np.eye(4)
        flatten[:3, 2] -= sky.SUN / sky.SUN[2]
        self._use("figure", scene.jersey, lambda: figure(scene.jersey))
        # The stencil lets the shadow darken each pixel once, however many parts cover it.
        GL.glEnable(GL.GL_STENCIL_TEST)
        self._draw("figure", flatten @ bones, tint=rgba("#000000"), opacity=0.33)
        GL.glDisable(GL.GL_STENCIL_TEST)
        GL.glEnable(GL.GL_DEPTH_TEST)
        self._draw("figure", bones)
        self._draw_scenery("roadside", scenery.roadside, scene, square)
        if scene.ghost:
            bones = place_bones(scene.ghost)
            # A clear first pass leaves only the nearest surface for the second.
            for opacity in (0.0, 0.45):
                self._draw("figure", bones, tint=rgba(GHOST) * (1, 1, 1, 0.8), opacity=opacity)

    def _targets_of(self, size: QSize) -> tuple[QOpenGLFramebufferObject, QOpenGLFramebufferObject]:
        if not any(plain.size() == size for _, plain in self._targets):
            smooth = QOpenGLFramebufferObjectFormat()
            smooth.setSamples(4)
            smooth.setAttachment(QOpenGLFramebufferObject.Attachment.CombinedDepthStencil)
            self._targets.append((QOpenGLFramebufferObject(size, smooth), QOpenGLFramebufferObject(size)))
            del self._targets[:-_KEPT]
        return next(pair for pair in self._targets if pair[1].size() == size)

    def _use(self, name: str, key: Hashable, build: Callable[[], Mesh]) -> None:
        """Keep the meshes of the latest keys on the graphics card."""
        kept = self._meshes.setdefault(name, [])
        if not any(loaded.key == key for loaded in kept):
            mesh, buffers = build(), kept.pop(0).buffers if len(kept) == _KEPT else list(GL.glGenBuffers(2))
            arrays = mesh.vertices.astype(np.float32), mesh.faces.astype(np.uint32)
            for target, buffer, array in zip(
                (GL.GL_ARRAY_BUFFER, GL.GL_ELEMENT_ARRAY_BUFFER), buffers, arrays, strict=True
            ):
                GL.glBindBuffer(target, buffer)
                GL.glBufferData(target, array.nbytes, array, GL.GL_DYNAMIC_DRAW)
            kept.append(_Loaded(key, buffers, mesh.faces.size))
        kept.sort(key=lambda loaded: loaded.key == key)

    def _draw(self, name: str, bones: Floats, tint: Floats | None = None, opacity: float = 1.0) -> None:
        _, (vertices, faces), count = self._meshes[name][-1]
        (GL.glEnable if opacity < 1 else GL.glDisable)(GL.GL_BLEND)
        placed = (moved(-self._eye) @ bones).astype(np.float32)
        GL.glUniformMatrix4fv(self._uniforms["bones"], placed.size // 16, True, placed)
        GL.glUniform1f(self._uniforms["opacity"], opacity)
        self._set("tint", np.zeros(4) if tint is None else tint)
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, vertices)
        GL.glBindBuffer(GL.GL_ELEMENT_ARRAY_BUFFER, faces)
        for index, columns in enumerate(_ATTRIBUTES.values()):
            width, offset = columns.stop - columns.start, ctypes.c_void_p(4 * columns.start)
            # The raw call: the wrapped one asks GLX for the context, which it cannot find under Wayland.
            glVertexAttribPointer(index, width, GL.GL_FLOAT, False, 4 * BONE.stop, offset)
        GL.glDrawElements(GL.GL_TRIANGLES, count, GL.GL_UNSIGNED_INT, None)

    def _set(self, uniform: str, vector: Floats) -> None:
        GL.glUniform4f(self._uniforms[uniform], *vector.tolist())


def _trails(scene: Scene) -> Mesh:
    """The tyres' trails, and the stretch of kerb that was crossed."""
    tyres = TRAIL_COLOURS.items()
    meshes = [strokes(scene.trails[:, 0, tyre], scene.trails[:, 1, tyre], 0.03, colour) for tyre, colour in tyres]
    if scene.crossed:
        kerb = scene.crossed_kerb(half_width(scene.world) + KERB_WIDTH / 2)
        meshes.append(strokes(kerb[:-1], kerb[1:], 1.6 * KERB_WIDTH, ALARM))
    return merge(meshes)
