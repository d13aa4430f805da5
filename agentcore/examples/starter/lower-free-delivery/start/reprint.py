"""Print the total of an invoice from the old shop."""

import sys

from shop.delivery import delivery

if __name__ == "__main__":
    basket = int(sys.argv[1])
    print(basket + delivery(basket))
