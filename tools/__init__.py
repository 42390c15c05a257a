"""Asset builders and the benchmark. Run each from the project root as `python -m tools.NAME`."""
