"""The queue. The database owns its state; a broker message only wakes a worker.

Each run, and each proof of a task, is a row that is queued, running, done or held (`models`). A
worker's dispatcher claims rows by priority and turn. Transactions take turns, so only it gets their
lease (`leases`). It renews that lease while the executor works, on an event loop of its own that
never touches the database. A result is written in the transaction that ends the lease, and only
if the lease is still that worker's, so a run has one result however many workers tried it.

Every dispatcher also sweeps: it queues again what has an expired lease, and looks for work that no
message announced. So a killed worker or a lost message costs only time. Work that keeps failing
through no fault of the student's, or keeps losing its lease, is held for staff.
"""
