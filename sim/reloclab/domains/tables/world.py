"""A world of one's own, given as arrays."""

import base64
import binascii
import io
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from reloclab.domains.domain import discount_setting
from reloclab.domains.tables.arrays import pack_table, read_table, table_from
from reloclab.domains.tables.table import Table
from reloclab.domains.tables.tabular import Tabular
from reloclab.errors import InputError
from reloclab.files import naming
from reloclab.settings import Settings

LARGEST_INSIDE = 8 * 2**20
"""A table that packs into more bytes than this is saved beside an experiment, not inside it."""
_packed = lru_cache(maxsize=2)(pack_table)


class TableSettings(Settings):
    gamma: float = discount_setting(0.99)


class TableWorld(Tabular):
    """A world given as a table of chances and rewards.

    P is indexed [state, action, next state], and R like that or [state, action]. Either may be a SciPy sparse array of
    that shape, a sparse matrix with row state × actions + action, or a list with a sparse matrix for each action.
    `start` has each state's chance of being first. Entering a `terminal` state ends the episode.
    """

    kind = "table"
    title = "Table"

    def __init__(self, P: Any, R: Any, start: Any, terminal: Any = None, gamma: float = 0.99) -> None:
        self._settings = TableSettings.parse({"gamma": gamma})
        self._table = table_from(P, R, start, terminal)

    @classmethod
    def load(cls, path: str | Path, gamma: float = 0.99) -> Self:
        """From an `.npz` file that holds the same arrays."""
        return cls.from_table({"file": str(path), "gamma": gamma})

    @classmethod
    def _of(cls, table: Table, settings: TableSettings) -> Self:
        world = cls.__new__(cls)
        world._table, world._settings = table, settings
        return world

    @classmethod
    def from_table(cls, table: dict[str, Any], folder: Path = Path()) -> Self:
        settings = TableSettings.parse({key: value for key, value in table.items() if key not in ("file", "arrays")})
        if ("file" in table) == ("arrays" in table):
            raise InputError('a table needs "file", the name of an .npz file')
        if "file" in table:
            with naming(path := folder / str(table["file"])):
                return cls._of(read_table(path), settings)
        with naming("arrays"):
            try:
                packed = base64.b64decode(str(table["arrays"]).encode())
            except binascii.Error:
                raise InputError("the text is damaged") from None
            return cls._of(read_table(io.BytesIO(packed)), settings)

    def to_table(self) -> dict[str, Any]:
        table = {"kind": self.kind, **self._settings.model_dump()}
        if name := next(iter(self.companions()), None):
            return table | {"file": name}
        return table | {"arrays": base64.encodebytes(_packed(self.table)).decode()}

    def companions(self) -> Mapping[str, bytes]:
        packed = _packed(self.table)
        return {f"table-{self.table.digest}.npz": packed} if len(packed) > LARGEST_INSIDE else {}

    def changed(self, /, **changes: object) -> Self:
        return self._of(self.table, self._settings.changed(**changes))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TableWorld) and (other.table, other.settings) == (self.table, self.settings)

    def __hash__(self) -> int:
        return hash((self.table, self.discount))

    def __repr__(self) -> str:
        return f"<TableWorld of {self.table.states:,} states and {self.table.actions} actions, gamma={self.discount:g}>"

    @property
    def table(self) -> Table:
        return self._table

    @property
    def settings(self) -> TableSettings:
        return self._settings

    @property
    def discount(self) -> float:
        return self._settings.gamma

    @property
    def file_format(self) -> int:
        return 2

    @property
    def summary(self) -> str:
        return f"A table of {self.table.states:,} states and {self.table.actions} actions."
