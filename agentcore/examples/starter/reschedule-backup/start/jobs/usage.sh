#!/bin/sh
# List the ten largest projects. Cron mails the output to the office.
du -sh /srv/drawings/* | sort -rh | head
