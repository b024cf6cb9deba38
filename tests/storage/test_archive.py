import lzma

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays_of

from syntactic_w2v import FormatError
from syntactic_w2v.storage import Format, load_archive, save_archive
from syntactic_w2v.storage.archive import format_name

KIND = Format("test thing", 2)

ARRAYS = arrays_of.arrays(
    st.sampled_from([np.float32, np.int64, np.uint8, np.bool_]),
    arrays_of.array_shapes(min_dims=0, min_side=0),
)


@settings(max_examples=20)
@given(
    st.dictionaries(st.text("abé_", min_size=1), ARRAYS | ARRAYS.map(np.transpose), max_size=3),
    st.lists(st.text()),
    st.sampled_from([None, "r", "c"]),
)
def test_anything_comes_back_and_aligned(tmp_path_factory, arrays, keys, mmap):
    path = tmp_path_factory.getbasetemp() / "archive"
    save_archive(path, KIND, {"keys": keys}, arrays)
    content, loaded = load_archive(path, KIND, mmap)
    assert (content["keys"], loaded.keys(), format_name(path)) == (keys, arrays.keys(), KIND.name)
    for name, array in arrays.items():
        np.testing.assert_array_equal(loaded[name], array, strict=True)
        if mmap and array.size:
            assert loaded[name].ctypes.data % 64 == 0


def test_a_view_of_padded_rows_is_saved_without_its_padding(tmp_path):
    view = np.arange(12.0).reshape(3, 4)[:, :3]
    save_archive(tmp_path / "archive", KIND, {}, {"rows": view})
    assert load_archive(tmp_path / "archive", KIND, "r")[1]["rows"].tolist() == view.tolist()


def test_a_compressed_archive(tmp_path):
    save_archive(tmp_path / "archive.xz", KIND, {}, {"zeros": np.zeros(9999)})
    assert len(lzma.decompress((tmp_path / "archive.xz").read_bytes())) > 8 * 9999
    assert load_archive(tmp_path / "archive.xz", KIND)[1]["zeros"].shape == (9999,)
    with pytest.raises(ValueError, match="cannot be mapped"):
        load_archive(tmp_path / "archive.xz", KIND, "r")


def test_objects_are_never_pickled(tmp_path):
    with pytest.raises(ValueError, match="allow_pickle"):
        save_archive(tmp_path / "archive", KIND, {}, {"objects": np.array([len])})
    assert not list(tmp_path.iterdir())


def test_every_cut_is_an_error_and_no_changed_byte_gives_a_wrong_value(tmp_path):
    path = tmp_path / "archive"
    save_archive(path, KIND, {"key": "value"}, {"numbers": np.arange(4)})
    whole = path.read_bytes()
    for at in range(len(whole)):
        path.write_bytes(whole[:at])
        with pytest.raises(FormatError, match="truncated"):
            load_archive(path, KIND)
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        try:
            content, arrays = load_archive(path, KIND)
        except FormatError:
            continue
        assert (content["key"], [array.tolist() for array in arrays.values()]) == ("value", [[0, 1, 2, 3]]), (
            at
        )


def test_older_versions_open_and_newer_ones_ask_for_an_upgrade(tmp_path):
    for version in 1, 2, 3:
        Format(KIND.name, version).write_json(tmp_path / str(version), {"key": "value"})
    assert [KIND.read_json(tmp_path / name)["version"] for name in "12"] == [1, 2]
    with pytest.raises(FormatError, match=r"in format 3, and this release reads up to 2\. Upgrade"):
        KIND.read_json(tmp_path / "3")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format": "syntactic-w2v other", "version": 1}', "it holds a syntactic-w2v other"),
        ('{"format": "syntactic-w2v test thing"}', "it has no version"),
        ("[1]", "is not a saved test thing"),
        ('{"format": "synt', "truncated"),
    ],
)
def test_json_of_another_kind(tmp_path, text, message):
    (tmp_path / "file").write_text(text)
    with pytest.raises(FormatError, match=message):
        KIND.read_json(tmp_path / "file")
