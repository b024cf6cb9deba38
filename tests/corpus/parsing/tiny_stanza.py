"""A small real Stanza pipeline, trained by Stanza's own trainers on the sentences of `grammar`.

`tiny_stanza_folder(cache)` gives a folder laid out as `stanza.download` would, to pass as `model_dir`.
"""

import hashlib
import json
import logging
import re
import tempfile
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from tests.corpus.parsing import grammar
from tests.corpus.parsing.drafts import atomic_directory

PROCESSORS = ["tokenize", "mwt", "pos", "lemma", "depparse"]

_TOKENIZER = """--lang en --steps 150 --eval_steps 150 --hidden_dim 16 --emb_dim 16 --batch_size 8
    --max_seqlen 100 --lr0 0.02 --dropout 0 --unit_dropout 0.02 --feat_unit_dropout 0"""
_NETWORK = """--no_pretrain --no_char --hidden_dim 32 --num_layers 1 --word_emb_dim 16 --tag_emb_dim 16
    --deep_biaff_hidden_dim 16 --word_cutoff 1 --dropout 0 --word_dropout 0.05 --optim adam --lr 0.02
    --no_second_optim --augment_nopunct 0"""
_TAGGER = "--composite_deep_biaff_hidden_dim 8 --batch_size 16 --max_steps 40 --eval_interval 40"
_PARSER = "--batch_size 200 --no_checkpoint --max_steps 80 --eval_interval 80"
# Stanza's default sizes of network, barely trained: as slow as real ones, for the benchmark.
_FULL_SIZE = "--no_pretrain --no_char --optim adam --no_second_optim --augment_nopunct 0"


def tiny_stanza_folder(cache, full_size=False):
    """The model folder under `cache`, such as `pytestconfig.cache.mkdir("stanza")`. One process trains it."""
    recipe = (
        Path(__file__).read_text() + Path(grammar.__file__).read_text() + version("stanza") + version("torch")
    )
    folder = Path(cache) / hashlib.sha256(f"{recipe}{full_size}".encode()).hexdigest()[:12]
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            with atomic_directory(folder) as draft, tempfile.TemporaryDirectory() as scratch:
                _train(draft, Path(scratch), full_size)
                _write_resources(draft)
    return folder


def _train(folder, scratch, full_size):
    import torch
    from stanza.models import lemmatizer, mwt_expander, parser, tagger, tokenizer
    from stanza.utils.datasets import prepare_tokenizer_data

    torch.set_num_threads(1)
    trees = grammar.make_trees(120, seed=0)
    text, gold, labels, mwt, output = (scratch / name for name in ["text", "gold", "labels", "mwt", "output"])
    text.write_text("\n\n".join(grammar.make_texts(40, seed=0)) + "\n\n")
    gold.write_text("".join(tree.conllu for tree in trees))
    prepare_tokenizer_data.main(list(map(str, [text, gold, "-o", labels, "-m", mwt])))

    def train(trainer, processor, flags, **files):
        arguments = re.sub(r" (?=\w)", "=", f"--shorthand en_tiny --save_name tiny.pt --cpu {flags}").split()
        for flag, path in {"save_dir": folder / "en" / processor, **files}.items():
            arguments.append(f"--{flag}={path}")
        # The trainers' flags differ between the supported versions of Stanza.
        unknown = trainer.build_argparse().parse_known_args(arguments)[1]
        trainer.main([argument for argument in arguments if argument not in unknown])

    texts = {"txt_file": text, "dev_txt_file": text, "label_file": labels, "dev_label_file": labels}
    train(
        tokenizer, "tokenize", _TOKENIZER, mwt_json_file=mwt, dev_conll_gold=gold, conll_file=output, **texts
    )
    files = {"train_file": gold, "eval_file": gold, "output_file": output}
    train(mwt_expander, "mwt", "--dict_only", gold_file=gold, **files)
    train(lemmatizer, "lemma", "--dict_only", gold_file=gold, **files)
    for trainer, processor, flags in [(tagger, "pos", _TAGGER), (parser, "depparse", _PARSER)]:
        briefly = f"{_FULL_SIZE} --max_steps 2 --eval_interval 2 --batch_size 16"
        train(trainer, processor, briefly if full_size else f"{_NETWORK} {flags}", **files)
    logging.getLogger("stanza").setLevel(logging.INFO)  # A trainer leaves it at DEBUG.


def _write_resources(folder):
    english = {"lang_name": "English", "packages": {"default": dict.fromkeys(PROCESSORS, "tiny")}}
    for processor in PROCESSORS:
        model = folder / "en" / processor / "tiny.pt"
        english[processor] = {"tiny": {"md5": hashlib.md5(model.read_bytes()).hexdigest()}}
    # Stanza fetches a missing model from `url`; this one has no host, so that no test can reach a network.
    (folder / "resources.json").write_text(json.dumps({"url": "nowhere/{filename}", "en": english}))
