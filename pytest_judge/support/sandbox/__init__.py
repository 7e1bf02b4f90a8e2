"""Runs untrusted Python in WebAssembly, and in no other way."""
