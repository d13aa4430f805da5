"""Who a submission belongs to."""
