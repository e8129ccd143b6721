"""Printing results as the Markdown tables that the docs hold."""


def table(header, rows):
    """Rows are printed as they come, since each may take minutes."""
    print("\n| " + " | ".join(header) + " |\n|" + "---|" * len(header), flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def percent(estimate, digits=1):
    value, low, high = (estimate if isinstance(estimate, dict) else vars(estimate)).values()
    return f"{100 * value:.{digits}f} ({100 * low:.{digits}f}-{100 * high:.{digits}f})"
