import ast

import pytest

from syntactic_w2v.release import _PYTHON, code_hash
from tests.conftest import ROOT

FILES = {
    "model.py": '"""Module."""\n\ndef f(x):  # Why.\n    """Does."""\n    return x + 1, "# kept"\nQ = """a\n\nb"""\n',
    "_kernel.pyx": '# cython: cdivision=True\ncdef extern from *:\n    """\n    int one = 1;\n    """\n# Why.\n',
    "_kernel.pxd": "cdef int size\n",
    "steps.h": '/* Steps. */\n#define N 8  // Lanes.\nchar *s = "// kept";\n',
    "rates.h": "float rate = 0.5f;  // Halved.\n",
}


def changes_the_hash(folder, name, old, new):
    for file, text in FILES.items():
        (folder / file).write_text(text)
    before = code_hash(folder)
    assert old in FILES[name]
    (folder / name).write_text(FILES[name].replace(old, new))
    return code_hash(folder) != before


@pytest.mark.parametrize(
    "edit",
    [
        ("model.py", "x + 1", "x + 2"),
        ("model.py", "# kept", "# other"),
        ("model.py", "a\n\nb", "a\nb"),
        ("model.py", "\nQ", "\n    Q"),
        ("_kernel.pyx", "True", "False"),
        ("_kernel.pyx", "one = 1", "one = 2"),
        ("_kernel.pxd", "int", "long"),
        ("steps.h", "N 8", "N 16"),
        ("steps.h", "// kept", "// other"),
        ("rates.h", "0.5", "0.25"),
    ],
)
def test_code_in_any_language_is_part_of_a_release(tmp_path, edit):
    assert changes_the_hash(tmp_path, *edit)


@pytest.mark.parametrize(
    "edit",
    [
        ("model.py", '"""Module."""\n', ""),
        ("model.py", "Does.", 'It\'s "new".\n\n    And long.\n    '),
        ("model.py", '    """Does."""\n', "\n    # It's a comment now.\n"),
        ("model.py", "  # Why.", ""),
        ("model.py", "\n", "\r\n"),
        ("_kernel.pyx", "# Why.\n", ""),
        ("steps.h", "/* Steps. */", "/* It's\n * longer. */\n// And more."),
        ("rates.h", "  // Halved.", ""),
    ],
)
def test_prose_is_not(tmp_path, edit):
    assert not changes_the_hash(tmp_path, *edit)


@pytest.mark.parametrize("name", ["release.py", "arguments.py", "study/variants.py", "cli/study.py"])
def test_what_is_hashed_is_what_pythons_parser_finds_less_docstrings(name):
    source = (ROOT / "syntactic_w2v" / name).read_text(encoding="utf-8")
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
            del node.body[0]
    assert ast.dump(ast.parse(_PYTHON.sub(r"\1", source))) == ast.dump(tree)
