"""Say what a coupon is worth on a given day."""

import json
import sys
from pathlib import Path

code, day = sys.argv[1:]
coupon = json.loads(Path(__file__).with_name("coupons.json").read_text()).get(code)
if coupon is None:
    sys.exit(f"There is no coupon {code}.")
if not coupon["starts"] <= day <= coupon["ends"]:
    sys.exit(f"{code} is not valid on {day}.")
print(f"{coupon['percent_off']}% off")
