"""`python -m benchmarks` measures the figures in docs/speed.md."""
