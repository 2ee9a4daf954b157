PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
PYTEST := $(BIN)/python -m pytest -q
# The agents are other people's programs, which now and then crash or stall as they start. So a test
# of them that fails gets one more try.
IN_RIG := $(abspath tests/rig/with-agents) $(abspath $(BIN))/python
AGENT_MARKS := agents and not lengthy
AGENT_TESTS = $(IN_RIG) -m pytest -q -m '$(AGENT_MARKS)'
UPGRADE_TEST = $(IN_RIG) -m pytest -q -rs tests/releases/upgrade.py
# Each worker has a rig of its own, since the tests change the agents' home and read the model's log.
RIGS ?= 4
# The tests start hundreds of servers, each of which would otherwise compile the package anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-slow test-agents test-lengthy test-xterm test-podman test-ssh test-wheel test-upgrade fuzz lint docs picture sample bench clean

run: $(VENV)/has-run
	@$(BIN)/termdeck

test: $(VENV)/has-test
	$(PYTEST) -n 4 --dist worksteal -m 'not (slow or agents or xterm or podman or ssh)' $(ARGS)

test-slow: $(VENV)/has-test
	$(PYTEST) -n 4 --dist worksteal -m 'slow and not agents' $(ARGS)

test-agents: $(VENV)/has-test
	tests/rig/with-agents true
	$(PYTEST) -m '$(AGENT_MARKS)' --dist worksteal --tx '$(RIGS)*popen//python=$(IN_RIG)' $(ARGS) || \
		$(AGENT_TESTS) $(ARGS) --last-failed --last-failed-no-failures all

test-lengthy: AGENT_MARKS := agents and lengthy
test-lengthy: test-agents

test-xterm: $(VENV)/has-test
	$(PYTEST) -m xterm

test-podman: $(VENV)/has-test
	$(PYTEST) -m podman tests/deck/containers

# Whatever a test leaves running, such as an ssh master, ends with the namespace.
test-ssh: $(VENV)/has-test
	unshare --pid --fork --kill-child --mount-proc \
		sh -c '$(PYTEST) -m ssh -n 2 tests/machines/test_ssh.py "$$@"; exit' sh $(ARGS)

FUZZ_SCALE ?= 50
FUZZ_SEED ?= $(shell date +%s)
fuzz: $(VENV)/has-test
	seed=$(FUZZ_SEED); echo "FUZZ_SEED=$$seed"; FUZZ_SEED=$$seed FUZZ_SCALE=$(FUZZ_SCALE) \
		$(PYTEST) -m fuzz -n 2 --timeout 0 --hypothesis-seed $$seed $(ARGS)

# The wheel, installed away from the checkout, must find its themes and bring its man pages.
test-wheel:
	rm -rf dist/trial
	$(PYTHON) -m venv dist/trial
	dist/trial/bin/python -m pip install -q --disable-pip-version-check .
	test -s dist/trial/share/man/man1/termdeck.1
	test -x dist/trial/lib/python*/site-packages/termdeck/workspace/nested_git/git
	cd dist/trial && export HOME=$$PWD XDG_CONFIG_HOME= XDG_DATA_HOME= XDG_STATE_HOME= && \
		bin/termdeck new -- true && bin/termdeck server stop --kill

# It takes the last release from git's history. Without that it is skipped, and says so.
test-upgrade: $(VENV)/has-test
	$(BIN)/python -m tests.releases.wheels
	$(UPGRADE_TEST) || $(UPGRADE_TEST)

lint: $(VENV)/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/mypy --strict --platform darwin --cache-dir .mypy_cache/darwin
	$(BIN)/lint-imports

bench: $(VENV)/has-test
	$(BIN)/python -m tests.bench.muxbench --termdeck $(BIN)/termdeck --repeat 3 $(ARGS)
	$(BIN)/python -m tests.bench.deckbench
	$(BIN)/python -m tests.bench.customizing
	$(BIN)/python -m tests.bench.meter
	$(BIN)/python -m tests.bench.machines
	$(BIN)/python -m tests.bench.sessions
	$(BIN)/python -m tests.bench.idle
	$(BIN)/python -m tests.bench.limits

docs: $(VENV)/has-run
	$(BIN)/python -m termdeck.cli.manual

picture: $(VENV)/has-test
	$(AGENT_TESTS) tests/picture.py

sample: $(VENV)/has-test
	$(PYTEST) tests/releases/make_sample.py

clean:
	rm -rf $(VENV) dist

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "termdeck needs Python 3.11 or newer: try make PYTHON=python3.12" >&2; exit 1; }
	$(PYTHON) -m venv $(VENV)

$(VENV)/has-run: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q --disable-pip-version-check -e .
	@touch $@

$(VENV)/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q --disable-pip-version-check -e '.[$*]'
	@touch $@
