"""Print one page of the recipe list."""

import sys
from pathlib import Path

from paging import page_count, page_items

PER_PAGE = 3

if __name__ == "__main__":
    recipes = Path(__file__).with_name("recipes.txt").read_text().splitlines()
    page = int(sys.argv[1]) if len(sys.argv) > 1 else 1
    print(*page_items(recipes, page, PER_PAGE), sep="\n")
    print(f"Page {page} of {page_count(len(recipes), PER_PAGE)}")
