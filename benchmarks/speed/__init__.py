"""facehull beside its peers, in one run: python -m benchmarks.speed [PART...] [--alone]"""
