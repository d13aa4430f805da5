PORT ?= 8000

.PHONY: demo test test-clients lint

demo:
	@scripts/setup
	@.venv/bin/thrice demo --port $(PORT)

test:
	@scripts/setup test
	.venv/bin/python -m pytest -q -n 2 --dist loadfile

test-clients:
	@scripts/setup test
	.venv/bin/python -m pytest -q tests/clients

lint:
	@scripts/setup test
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/python -m mypy
	.venv/bin/lint-imports --no-cache
