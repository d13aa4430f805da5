import gc


def calm_collector() -> None:
    """Call it after the imports. What they made lives for good, so it need never be looked at."""
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()
