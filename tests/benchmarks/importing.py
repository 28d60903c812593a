"""CPU seconds to import and to generate the largest maps."""

import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from reloclab.domains.grid.generators import GENERATORS, generate
from reloclab.domains.grid.tiles import MAX_SIDE, Tile, format_tiles
from reloclab.formats import read_map


def write_samples(folder):
    tiles = generate("perfect_maze", MAX_SIDE, MAX_SIDE)
    text = format_tiles(tiles)
    numbers = "\n".join(",".join(map(str, row)) + "," for row in tiles.tolist())[:-1]
    size = f'width="{MAX_SIDE}" height="{MAX_SIDE}"'
    samples = {
        "plain.txt": text,
        "list.txt": str(text.split()),
        "rlpy.txt": numbers.replace(",", " "),
        "sheet.csv": "\n".join(",".join(row).replace(".", "") for row in text.split()),
        "terrain.map": f"type octile\nheight {MAX_SIDE}\nwidth {MAX_SIDE}\nmap\n{text.replace('#', '@')}",
        "tiled.tmx": f'<map><layer {size}><data encoding="csv">{numbers}</data></layer></map>',
    }
    for name, content in samples.items():
        (folder / name).write_text(content)
    Image.fromarray(np.asarray(tiles != Tile.WALL)).save(folder / "picture.png")


def report(name, work, *arguments):
    start = time.process_time()
    work(*arguments)
    print(f"{name:<16}{time.process_time() - start:>6.2f} s   (target: 1 s)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write_samples(Path(folder))
        for path in sorted(Path(folder).iterdir()):
            report(path.name, read_map, path)
    for kind in GENERATORS:
        report(kind, generate, kind, MAX_SIDE, MAX_SIDE)
