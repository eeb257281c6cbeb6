PYTHON ?= python3
BIN := .venv/bin
# Trust the machine's certificates, so that installs work behind a TLS proxy.
export UV_SYSTEM_CERTS ?= 1

.PHONY: install demo test lint pin

install: .venv/.installed

.venv/.installed: pyproject.toml requirements.txt
	test -x $(BIN)/uv || { $(PYTHON) -m venv .venv && $(BIN)/pip install --quiet uv; }
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -r requirements.txt -e .
	touch $@

demo: install
	$(BIN)/postroom demo

test: install
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

pin:
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-annotate \
		--custom-compile-command "make pin" --all-extras --group dev pyproject.toml -o requirements.txt
