PYTHON ?= python3
VENV ?= .venv
TORCH_CPU_INDEX ?= https://download.pytorch.org/whl/cpu

BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip
INSTALLED := $(VENV)/.installed
TORCH := $(shell grep '^torch==' requirements.txt)

.PHONY: run test setup lint chromium torch

run: $(INSTALLED)
	$(BIN)/reviewcore serve $(ARGS)

test: $(INSTALLED) chromium
	$(BIN)/python -m pytest $(ARGS)

setup: $(INSTALLED)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The browser tests take the Chromium on PATH, or else Playwright's own.
chromium: $(INSTALLED)
	@if command -v chromium >/dev/null || command -v chromium-browser >/dev/null; then :; \
	elif [ "$$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release; then \
		apt-get update -qq && DEBIAN_FRONTEND=noninteractive \
		apt-get install -y -qq --no-install-recommends chromium; \
	else $(BIN)/playwright install --only-shell chromium; fi

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "reviewcore needs Python 3.11 or newer. Name one, as in: make run PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

# PyPI's torch for Linux brings gigabytes of CUDA that scoring never uses, so it is the last resort,
# after the one already installed, a CPU build among pip's own sources, and PyTorch's CPU index.
torch: | $(BIN)/python
	@echo "Installing $(TORCH)"
	@$(PIP) install --quiet --no-deps --no-index $(TORCH) 2>/dev/null \
		|| $(PIP) install --quiet --no-deps $(TORCH)+cpu 2>/dev/null \
		|| $(PIP) install --no-deps --retries 1 --index-url $(TORCH_CPU_INDEX) $(TORCH) \
		|| $(PIP) install $(TORCH)

$(INSTALLED): requirements.txt pyproject.toml | $(BIN)/python
	@[ -f $@ ] || $(MAKE) --no-print-directory torch
	$(PIP) install -r requirements.txt
	@touch $@
