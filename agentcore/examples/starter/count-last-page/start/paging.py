"""Split a list into pages, numbered from 1."""


def page_count(total, per_page):
    """Return how many pages `total` items need. An empty list still has one page."""
    return max(1, total // per_page)


def page_items(items, page, per_page):
    """Return the items on a page, or raise ValueError if there is no such page."""
    if not 1 <= page <= page_count(len(items), per_page):
        raise ValueError(f"There is no page {page}")
    first = (page - 1) * per_page
    return items[first : first + per_page]
