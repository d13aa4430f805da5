"""Print what a customer pays for a basket."""

import sys

from shop.charges import delivery, insurance

if __name__ == "__main__":
    basket = int(sys.argv[1])
    print(basket + delivery(basket, express="--express" in sys.argv) + insurance(basket))
