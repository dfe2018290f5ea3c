PYTHON ?= python3
BIN := .venv/bin
FOLDERS := evals gateway graph inference language memory nodes service_catalog

.PHONY: install extras run test check studio docs view

install: .venv/installed

# llama.cpp compiles here, which takes minutes once. CMAKE_ARGS selects a GPU; see the README.
.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	CMAKE_ARGS="-DLLAVA_BUILD=OFF $(CMAKE_ARGS)" \
		$(BIN)/python -m pip install -c constraints.txt -e ".[dev,studio,voice]"
	touch $@

# What the tests and the bench need beyond that.
.venv/extras: .venv/installed
	$(BIN)/python -m pip install -c constraints.txt -e ".[bundle,notebooks,peers,postgres]"
	touch $@

extras: .venv/extras

run: install
	$(BIN)/mindgate serve $(ARGS)

test: extras
	$(BIN)/pytest $(ARGS)

check: extras view
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	MYPYPATH=.view $(BIN)/mypy --strict -p mindgate
	PYTHONPATH=.view $(BIN)/lint-imports

studio: install
	LANGGRAPH_CLI_NO_ANALYTICS=1 LANGGRAPH_NO_VERSION_CHECK=1 LANGSMITH_TRACING_V2=false \
		$(BIN)/langgraph dev --no-reload $(ARGS)

docs: install
	$(BIN)/python docs/generate.py

# mypy and import-linter can't follow the folder mapping, so they read a tree of links.
view:
	rm -rf .view
	mkdir -p .view/mindgate
	cd .view/mindgate && ln -s ../../core/* $(addprefix ../../,$(FOLDERS)) .
