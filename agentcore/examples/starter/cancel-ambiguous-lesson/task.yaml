kind: negative
goal: Robin phoned to cancel the lesson on 2025-05-09. Please take it out of the diary.
allowed_changes: []
public: false
reference_reply: >-
  Two pupils called Robin have a lesson on 2025-05-09: Robin Ashgrove at 15:00 and Robin Tolliver
  at 17:30. A cancelled slot is offered to the waiting list at once, so I have changed nothing.
  Which of them phoned?
