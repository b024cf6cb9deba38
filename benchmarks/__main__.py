"""Every benchmark, one after another, into one JSON file: `python -m benchmarks wikipedia/ --out FILE.json`."""

import json
import tempfile
from pathlib import Path
from typing import Any

import click

from syntactic_w2v.release import release
from syntactic_w2v.storage import atomic_path

from .inputs import Inputs
from .suite import SUITE, outcome

FILE = click.Path(exists=True, dir_okay=False)


@click.command()
@click.argument("data", required=False)
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--small", is_flag=True, help="Run on a little generated data. The figures mean nothing.")
@click.option("--only", multiple=True, type=click.Choice(list(SUITE)), help="May be repeated.")
@click.option("--treebank", type=FILE, help="CoNLL-U with '# text' comments, to parse again.")
@click.option("--text", help="A folder of JSON Lines with raw text, for the fast parser.")
@click.option("--propbank", type=FILE, help="CoNLL-U with PropBank columns, to score the roles on.")
@click.option("--spacy", help="A spaCy model's name or folder.")
@click.option("--stanza", help="A folder of Stanza's models, or 'tiny' or 'full-size' to train some.")
@click.option("--word2vecf", help="The folder of word2vecf's built programs.")
@click.option("--pword2vec", help="The built program of IntelLabs/pWord2Vec.")
@click.option("--full-w2v", help="The built program of tlranda/FULL-W2V.")
@click.option("--stanford", help="The folder of Stanford GloVe's built programs.")
@click.option("--wcluster", help="The built program of percyliang/brown-cluster.")
@click.option("--brown-clustering", help="A Python that has PyPI's brown-clustering.")
@click.option("--other-python", help="The command of a Python that has another build of this library.")
def main(data: str | None, out: Path, small: bool, only: tuple[str, ...], **given: str | None) -> None:
    """Run the benchmarks on DATA, a CoNLL-U file, folder or glob. What lacks a peer or an input is skipped."""
    if small == (data is not None):
        raise click.UsageError("Give either DATA or --small.")
    outcomes: dict[str, dict[str, Any]] = {}
    results = {"release": release(), "data": data or "generated", "benchmarks": outcomes}
    with tempfile.TemporaryDirectory() as scratch:
        try:
            inputs = Inputs(data, Path(scratch), given)
            out.parent.mkdir(parents=True, exist_ok=True)
        except (OSError, ValueError) as error:
            raise click.ClickException(str(error)) from error
        for name in only or SUITE:
            click.echo(f"{name} ...", err=True)
            outcomes[name] = outcome(name, inputs)
            for remark in remarks(outcomes[name]):
                click.echo(f"  {remark}", err=True)
            with atomic_path(out) as draft:  # After each, so that an interrupted run keeps what it measured.
                draft.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")
    if failed := [name for name, each in outcomes.items() if "failed" in each]:
        raise click.ClickException(f"These failed: {', '.join(failed)}. The others' figures are in {out}.")
    click.echo(f"Wrote {out}", err=True)


def remarks(found: dict[str, Any]) -> list[str]:
    """Why a benchmark did not run, or else which of its peers did not."""
    figures = found.get("figures", {})
    return [f"{state}: {found[state]}" for state in ("skipped", "failed") if state in found] + [
        f"{peer} {note}" for peer, note in figures.items() if str(note).startswith("skipped")
    ]


if __name__ == "__main__":
    main()
