"""Finding Stanza's models, fetching those that are missing, and loading them."""

import json
import logging
import pickle
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ...arguments import one_of
from ...extras import import_extra
from ...storage import TemporaryFolder

_PROCESSORS = ["tokenize", "pos", "lemma", "depparse"]  # Stanza adds mwt where the package has it.
# What Stanza raises for a model, or a list of models, that is damaged or is another release's.
_OUTDATED = (ValueError, KeyError, EOFError, pickle.UnpicklingError)


class _NotOfferedError(ValueError):
    """resources.json, Stanza's list of models, lacks the language or package that was asked for."""


def load_pipeline(lang: str, package: str | None, model_dir: str | None, pretokenized: bool) -> Any:
    """Stanza's pipeline for `lang`, on a GPU if there is one. Models that are not there yet are fetched."""
    package = (package or "default").strip().lower()
    models = _ModelFolder(model_dir, lang, package, pretokenized)
    try:
        with _quiet():
            if not Path(models.folder, "resources.json").exists():
                models.fetch_list()
            return models.load_updating() if model_dir is None else models.load_preserving()
    except Exception as error:
        if not _is_download_error(error):
            raise
        raise OSError(
            f"Stanza's models for {lang!r} are not in {models.folder}, or are an older Stanza's, and could not be "
            "fetched. On a machine with a network, run\n"
            f"    python -c \"import stanza; stanza.download('{lang}', model_dir='stanza-models', "
            f"package='{package}')\"\nthen copy that folder here and pass it as model_dir (--model-dir).\n"
            f"The cause: {error}"
        ) from error


class _ModelFolder:
    """A user's folder of models, or else Stanza's cache, and the pipeline that is wanted from it."""

    def __init__(self, folder: str | None, lang: str, package: str, pretokenized: bool) -> None:
        self._stanza = import_extra("stanza", "stanza")
        self._resources = self._stanza.resources.common
        self.folder = folder or self._resources.DEFAULT_MODEL_DIR
        self._lang, self._package, self._pretokenized = lang, package, pretokenized

    def fetch_list(self) -> None:
        self._resources.download_resources_json(self.folder, self._resources.DEFAULT_RESOURCES_URL)

    def load_updating(self) -> Any:
        """For Stanza's own cache, whose list and models are replaced if they turn out to be out of date."""
        try:
            return self._load("reuse_resources")
        except _OUTDATED as error:
            try:
                self.fetch_list()
            except Exception as failure:
                if isinstance(error, _NotOfferedError) and _is_download_error(failure):
                    raise error from None
                raise
        return self._load("reuse_resources")

    def load_preserving(self) -> Any:
        """For a user's folder, which may hold models that they trained: files are added, and none is replaced."""
        try:
            with suppress(OSError):  # Something is missing: a model, or the transformer under it.
                return self._load("none")
            return self._load_with_missing()
        except _NotOfferedError:
            raise
        except (*_OUTDATED, RuntimeError) as error:
            raise ValueError(
                f"Stanza {self._stanza.__version__} cannot load the models in {self.folder}, which may be damaged or "
                "another release's. Nothing there was replaced. To fetch the current ones, pass an empty folder as "
                f"model_dir (--model-dir), or leave it out.\nThe cause: {error}"
            ) from error

    def _load_with_missing(self) -> Any:
        """Stanza replaces a model whose checksum is not in its list, so it gets a list that has them all."""
        resources, code = self._list_and_code()
        folder = Path(self.folder, code)
        present = set(folder.glob("*/*.pt"))
        for path in present:
            if entry := resources[code].get(path.parent.name, {}).get(path.stem):
                entry["md5"] = self._resources.get_md5(path)
        with TemporaryFolder() as scratch:
            (listed := scratch.path / "resources.json").write_bytes(json.dumps(resources).encode())
            try:
                return self._load("reuse_resources", resources_filepath=str(listed))
            except ValueError:
                # Stanza keeps a download that fails its checksum, and the next run would trust it.
                for path in set(folder.glob("*/*.pt")) - present:
                    entry = resources[code].get(path.parent.name, {}).get(path.stem)
                    if entry and entry["md5"] != self._resources.get_md5(path):
                        path.unlink()
                raise

    def _load(self, download_method: str, **options: str) -> Any:
        return self._stanza.Pipeline(
            self._list_and_code()[1],
            dir=self.folder,
            package=self._package,
            processors=_PROCESSORS,
            tokenize_pretokenized=self._pretokenized,
            download_method=download_method,
            **options,
        )

    def _list_and_code(self) -> tuple[dict[str, Any], str]:
        """Names are checked here, since Stanza only warns of one that it does not know, and goes on without it."""
        resources = self._resources.load_resources_json(self.folder)
        languages = {name: entry for name, entry in resources.items() if isinstance(entry, dict)}
        code = languages.get(self._lang, {}).get("alias", self._lang)
        if "default_processors" in languages.get(code, {}) and "packages" not in languages[code]:
            raise ValueError("Stanza's resources.json is in the layout of an older release.")
        try:
            if code not in languages:
                one_of("Stanza language", code, [name for name in languages if "depparse" in languages[name]])
            names = {*languages[code].get("packages", {}), *languages[code].get("depparse", {})}
            if not (offered := {name for name in names if self._is_whole(resources, code, name)}):
                raise ValueError(
                    f"Stanza has no dependency parser for {code!r}. Pass a pipeline of your own."
                )
            one_of("Stanza package", self._package, offered)
        except ValueError as error:
            raise _NotOfferedError(*error.args) from None
        return resources, code

    def _is_whole(self, resources: dict[str, Any], code: str, package: str) -> bool:
        """Whether Stanza finds every processor under this name, with mwt if words would stay unsplit without it."""
        language = {"packages": {}, **resources[code]}
        if not {"tokenize", "depparse"} <= language.keys():
            return False
        wanted = dict.fromkeys(_PROCESSORS, package)
        found = dict(self._resources.maintain_processor_list({code: language}, code, None, wanted))
        if not wanted.keys() <= found.keys():
            return False
        if self._pretokenized or "mwt" in found or "mwt" not in language:
            return True
        # Some of Stanza's own packages, such as English genia, come from a treebank with no multiword tokens.
        treebank = found["tokenize"][0].package.removesuffix("_charlm").removesuffix("_nocharlm")
        return package in language["packages"] and treebank not in language["mwt"]


def _is_download_error(error: Exception) -> bool:
    """The libraries that Stanza downloads with share no base class for their errors."""
    return isinstance(error, OSError) or type(error).__module__.startswith(("http", "huggingface"))


@contextmanager
def _quiet() -> Iterator[None]:
    """Hide what Stanza logs while it loads. Its download bars follow the logger's level, so that is kept."""

    def is_error(record: logging.LogRecord) -> bool:
        return record.levelno >= logging.ERROR

    logger = logging.getLogger("stanza")
    logger.addFilter(is_error)
    try:
        yield
    finally:
        logger.removeFilter(is_error)
