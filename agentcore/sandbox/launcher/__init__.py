"""The code that runs inside the jail. It may import only the standard library and itself."""

AGENT_ID = 1000
COLD_CAPABILITIES = {"SETPCAP": 8, "SYS_ADMIN": 21}
