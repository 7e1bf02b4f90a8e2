"""Mutations: free text with exactly one fact changed."""
