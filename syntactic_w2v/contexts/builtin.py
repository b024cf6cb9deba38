"""The contexts that come with the library. docs/contexts.md defines each on one sentence."""

from collections.abc import Callable

from ..arguments import whole_number
from .context import Context, named
from .limits import MAX_REACH
from .roles import Roles
from .terms import Term
from .trees import Ancestors, Dependencies, Neighbourhood, Siblings
from .windows import Window


def window(size: int | None = None, weighting: str | None = None) -> Context:
    """Up to `size` words on each side."""
    return _windowed(Window("window", size, weighting))


def leftwindow(size: int | None = None, weighting: str | None = None) -> Context:
    """Up to `size` words before."""
    return _windowed(Window("leftwindow", size, weighting, right=False))


def rightwindow(size: int | None = None, weighting: str | None = None) -> Context:
    """Up to `size` words after."""
    return _windowed(Window("rightwindow", size, weighting, left=False))


def positional(size: int | None = None, weighting: str | None = None) -> Context:
    """The window, labelled with offsets."""
    return _windowed(Window("positional", size, weighting), labelled=True)


def ancestors(depth: int = 2) -> Context:
    """The head, its head, and so on."""
    return Context([Term(Ancestors(_reach("depth", depth)))], (f"ancestors({depth})",))


def descendants(depth: int = 2) -> Context:
    """Dependents, their dependents, and so on."""
    return named(f"descendants({depth})", ancestors(depth).inverted())


def siblings(reach: int = 1) -> Context:
    """The nearest siblings on each side."""
    return Context([Term(Siblings(_reach("reach", reach)))], (f"siblings({reach})",))


def tree(depth: int = 2) -> Context:
    """Every word within `depth` edges."""
    return Context([Term(Neighbourhood(_reach("depth", depth)))], (f"tree({depth})",))


def _windowed(rule: Window, labelled: bool | None = None) -> Context:
    return Context([Term(rule, labelled=labelled)], (rule,))


def _reach(name: str, value: int) -> int:
    return whole_number(name, value, 1, MAX_REACH)


head = named("head", ancestors(1))
dep1 = named("dep1", descendants(1))
dep2 = named("dep2", descendants(2))
dep2h = named("dep2h", dep2 + head)
sib1 = named("sib1", siblings(1))
sib2 = named("sib2", siblings(2))
allsib = named("allsib", siblings(MAX_REACH))
sib1dep1 = named("sib1dep1", sib1 + dep1)
sib1dep2 = named("sib1dep2", sib1 + dep2)
sib2dep1 = named("sib2dep1", sib2 + dep1)
deps = Context([Term(Dependencies())], ("deps",))
srl1 = Context([Term(Roles(arguments=False), labelled=False)], ("srl1",))
roles = Context([Term(Roles(arguments=True))], ("roles",))

FIXED = {
    str(context): context
    for context in (
        head,
        dep1,
        dep2,
        dep2h,
        sib1,
        sib2,
        allsib,
        sib1dep1,
        sib1dep2,
        sib2dep1,
        deps,
        srl1,
        roles,
    )
}
WITH_ARGUMENTS: dict[str, Callable[..., Context]] = {
    "window": window,
    "w2v": window,
    "leftwindow": leftwindow,
    "rightwindow": rightwindow,
    "positional": positional,
    "ancestors": ancestors,
    "descendants": descendants,
    "siblings": siblings,
    "tree": tree,
}
