"""The environment over the network: OpenEnv, MCP and the earlier HTTP dialect."""
