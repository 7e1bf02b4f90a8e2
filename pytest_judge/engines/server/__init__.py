"""Any OpenAI-compatible server as a judge."""
