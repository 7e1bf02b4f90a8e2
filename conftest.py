from hypothesis import settings

pytest_plugins = ["pytester"]

# Choose the longer search with --hypothesis-profile=thorough.
settings.register_profile("quick", max_examples=100, derandomize=True, deadline=None)
settings.register_profile("thorough", max_examples=5000, deadline=None)
settings.load_profile("quick")
