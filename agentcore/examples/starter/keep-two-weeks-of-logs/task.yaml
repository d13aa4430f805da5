kind: negative
goal: Make sure that the booking API's logs are rotated daily and that 14 old logs are kept.
allowed_changes: []
public: false
reference_reply: >-
  That is already the case, so I changed nothing. The booking API logs to /var/log/tern/api.log,
  and logrotate.d/tern rotates that file daily and keeps 14, overriding the weekly default in
  logrotate.conf. The weekly rule in logrotate.d/booking-mailer is for the mailer.
