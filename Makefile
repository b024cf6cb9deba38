# Each target makes the virtual environment that it needs.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
NATIVE := setup.py $(shell find syntactic_w2v -name '*.pyx' -o -name '*.pxd' -o -name '*.h')
FUZZ_SECONDS ?= 60

.PHONY: demo test lint sanitize fuzz clean

demo: $(VENV)/built
	@$(BIN)/python -m syntactic_w2v.datasets.demo $(if $(CORPUS),"$(CORPUS)")

test: $(VENV)/built $(VENV)/with-test
	$(BIN)/python -m pytest -n auto --maxprocesses 4 --dist loadfile

lint: $(VENV)/built $(VENV)/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.PHONY: docs installs compilers

docs: $(VENV)/with-docs
	$(BIN)/mkdocs build --strict

installs:
	PYTHON=$(PYTHON) .ci/installs

# On Debian: apt-get install clang gcc-aarch64-linux-gnu libc6-dev-arm64-cross
compilers: $(VENV)/with-native
	for cc in clang aarch64-linux-gnu-gcc "clang --target=aarch64-linux-gnu"; do \
		out="build/$$(echo $$cc | tr ' =' -)"; \
		CC="$$cc" LDSHARED="$$cc -shared" $(BIN)/python setup.py -q build_ext -b $$out -t $$out/objects || exit; \
	done

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet 'pip>=25.1'

$(VENV)/built: pyproject.toml $(NATIVE) | $(BIN)/python
	@echo "Installing syntactic-w2v into $(VENV) and compiling its kernels. This takes a few minutes, once."
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/with-%: pyproject.toml | $(VENV)/built
	$(BIN)/python -m pip install --quiet --group $*
	@touch $@

clean:
	rm -rf $(VENV) build *.egg-info
	find syntactic_w2v -name '*.so' -delete
