PYTHON ?= python3
BIN := .venv/bin
# Trust the machine's certificates, so that installs work behind a TLS proxy.
export UV_SYSTEM_CERTS ?= 1

COMPILE := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-annotate --custom-compile-command "make pin"
EMULATOR := layers/core/postroom/local/emulator-requirements
# The largest deployment: it must still fit in Lambda.
EVERY_LAYER := {"model": "claude-haiku-5-5"}
# The CDK writes one for every function and state machine.
REDUNDANT_DEPENDS_ON := W3005

# The scripts that have types. The others are neither linted nor checked.
TYPED_SCRIPTS = $$(grep -rl --include=*.js "^// @ts-check" layers/core/postroom/console)
NPX := PATH="$(CURDIR)/$(BIN):$$PATH" npx --no --
# Tests start the `postroom` command many times, and without bytecode each start compiles the library.
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses 2 --dist loadgroup

.PHONY: install demo test test-slow lint lint-console bench weights pin

install: .venv/.installed

.venv/.installed: pyproject.toml requirements.txt
	test -x $(BIN)/uv || { $(PYTHON) -m venv .venv && $(BIN)/pip install --quiet uv; }
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -r requirements.txt -e .
	touch $@

demo: install
	$(BIN)/postroom demo

test: install
	$(PYTEST) -m "not slow"

test-slow: install
	$(PYTEST) -m slow

lint: install lint-console
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/postroom cdk synth --quiet --context stage=lint --context postroom='$(EVERY_LAYER)'
	$(BIN)/cfn-lint --ignore-checks $(REDUNDANT_DEPENDS_ON) --template cdk.out/postroom-lint.template.json

lint-console: install node_modules
	mkdir -p build
	$(BIN)/python -c "import json, postroom.api.app, postroom.api.router as r; print(json.dumps(r.openapi_document(), default=str))" > build/api.json
	$(NPX) openapi-typescript build/api.json --output build/api.d.ts
	$(NPX) tsc
	$(NPX) oxlint --deny-warnings $(TYPED_SCRIPTS)
	$(NPX) prettier --check $(TYPED_SCRIPTS)

node_modules: package-lock.json | install
	PATH="$(CURDIR)/$(BIN):$$PATH" npm ci
	touch $@

bench: install
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --constraint requirements.txt --group bench
	$(BIN)/python -m benchmarks

# FOLDERS are those of labelled documents: see docs/contributor/README.md.
weights: install
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraint requirements.txt --group training
	OMP_NUM_THREADS=1 $(BIN)/python -m training.fit $(FOLDERS)

# A layer takes its versions from requirements.txt, so what is tested is what is deployed.
pin:
	$(COMPILE) --all-extras --group dev pyproject.toml -o requirements.txt
	for layer in layers/*/requirements.in; do \
		$(COMPILE) --constraint requirements.txt $$layer -o $${layer%.in}.txt || exit; \
	done
	$(COMPILE) $(EMULATOR).in -o $(EMULATOR).txt
