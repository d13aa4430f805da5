"""The HTTP API. It calls the pages' own actions and access rules, and lists each field it sends."""
