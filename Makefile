PORT ?= 8000

.PHONY: demo test test-services test-clients lint

demo:
	@scripts/setup
	@.venv/bin/thrice demo --port $(PORT)

test:
	@scripts/setup test
	.venv/bin/python -m pytest -q -n 3 --dist loadfile

test-services:
	@scripts/setup test
	.venv/bin/python -m tests.support.services \
		.venv/bin/python -m pytest -q -n 3 --dist loadfile tests/site tests/system
	.venv/bin/python -m pytest -q tests/drill

test-clients:
	@scripts/setup test
	.venv/bin/python -m pytest -q tests/clients

lint:
	@scripts/setup test
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/python -m mypy
	.venv/bin/lint-imports --no-cache
