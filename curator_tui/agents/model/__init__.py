"""Play through any OpenAI-compatible endpoint. Only `agent.py` knows about episodes."""
