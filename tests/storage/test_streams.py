import bz2
import gzip
import lzma

import pytest
from backports import zstd

from syntactic_w2v import InputError
from syntactic_w2v.storage import open_input, open_output, read_lines

CODECS = {"file.gz": gzip, "FILE.GZ": gzip, "file.bz2": bz2, "file.xz": lzma, "file.zst": zstd}


@pytest.mark.parametrize("name", CODECS)
def test_the_suffix_gives_the_compression(tmp_path, name):
    with open_output(tmp_path / name) as stream:
        stream.write(b"text")
    assert CODECS[name].decompress((tmp_path / name).read_bytes()) == b"text"
    with open_input(tmp_path / name) as stream:
        assert stream.read() == b"text"


@pytest.mark.parametrize("name", CODECS)
def test_cut_or_missing_compression_names_the_file(tmp_path, name):
    for content in CODECS[name].compress(b"text\n" * 99)[:-9], b"this is not compressed at all":
        (tmp_path / name).write_bytes(content)
        with pytest.raises(InputError, match=f"{name}: Cannot decompress"):
            list(read_lines(tmp_path / name))


@pytest.mark.parametrize(
    "content", [b"a\n\nb\n", b"a\n\nb", b"\xef\xbb\xbfa\r\n\r\nb\r\n", b"a\r\rb\r", b"a\n\n\xef\xbb\xbfb"]
)
def test_lines_as_any_system_saves_them(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    assert list(read_lines(tmp_path / "file")) == [(1, "a"), (2, ""), (3, "b")]


def test_bad_utf8_names_its_line(tmp_path):
    (tmp_path / "file").write_bytes("fine\ncafé\n".encode("latin-1"))
    with pytest.raises(InputError, match="file:2: This line is not UTF-8"):
        list(read_lines(tmp_path / "file"))


def test_utf16_is_not_read_as_words_with_nuls(tmp_path):
    (tmp_path / "file").write_bytes("cat dog\n".encode("utf-16-le"))
    with pytest.raises(InputError, match="file:1: This line holds a NUL"):
        list(read_lines(tmp_path / "file"))


def test_a_line_may_be_as_long_as_the_limit_and_no_longer(tmp_path):
    (tmp_path / "file").write_text("abc\nabcd\n")
    assert list(read_lines(tmp_path / "file", 4)) == [(1, "abc"), (2, "abcd")]
    with pytest.raises(InputError, match="file:2: This line has over 3 characters"):
        list(read_lines(tmp_path / "file", 3))


def test_a_missing_file_stays_a_missing_file(tmp_path):
    with pytest.raises(FileNotFoundError):
        list(read_lines(tmp_path / "file.gz"))
