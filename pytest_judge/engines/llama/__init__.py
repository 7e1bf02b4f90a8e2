"""llama.cpp in process: every shared prefix is computed once, and replies decode together."""
