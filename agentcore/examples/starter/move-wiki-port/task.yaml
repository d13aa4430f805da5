kind: multi-file
goal: >-
  We need port 8080 on this server for something else. Move the wiki to port 8090, and update
  everything here that connects to it.
allowed_changes: [systemd/wiki.service, nginx/intranet.conf, monitoring/probes.json]
public: false
