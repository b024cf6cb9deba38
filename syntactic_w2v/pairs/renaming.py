"""The rule for keys that a file's format cannot hold."""

import re
from collections.abc import Sequence

# Any white space, since many readers of vectors call str.split(); and what C or a decoder would swallow.
ANY_SPACE = re.compile(r"[\s\0]|^\ufeff|^$")
# What would be misread in a pair file, with spaces and with tabs between its columns.
UNFIT_FOR = {" ": re.compile(r"[ \t\r\n\0]|^\ufeff|^$"), "\t": re.compile(r"[\t\r\n\0]|^[ \ufeff]| $|^$")}


def renamed(keys: Sequence[str], unfit: re.Pattern[str]) -> dict[str, str]:
    """The new name of each key that needs one: `_` for each unfit character, and more at the end until it is free."""
    changed = list(filter(unfit.search, keys))
    taken = set(keys) if changed else set()
    names = {}
    for key in changed:
        name = unfit.sub("_", key)
        while name in taken:
            name += "_"
        taken.add(name)
        names[key] = name
    return names


def renaming_notice(names: dict[str, str]) -> str:
    """Tells the user of what `renamed` gave."""
    key, name = next(iter(names.items()))
    keys = "1 key has" if len(names) == 1 else f"{len(names):,} keys have"
    return f"{keys} characters that the file cannot hold, which are written as _: {key!r} is {name!r}."
