import pytest

from reloclab.files import read_text

WESTERN = ["é", "£5", "€", "½", "×", "°", "µ", "“x”", "Größe", "Zoë’s"]
OTHERS = ['ρ, "big"', "日本", "😀", "Привет"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("template", ["{}", 'name = "{}"\n', "# coding: cp1252, {}\nS..#\n.#.A\n"])
def test_short_text_is_read_as_written(tmp_path, encoding, template):
    for name in WESTERN if encoding == "cp1252" else WESTERN + OTHERS:
        (tmp_path / "file").write_bytes(template.format(name).encode(encoding))
        assert read_text(tmp_path / "file") == template.format(name)
