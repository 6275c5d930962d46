"""Freezes a commit or a checkout, for `syn` to read. The gate trusts all of it.

repository, sources   a commit's objects, and a directory on disk
listing, keys, index  which paths are captured, private key files, and the SQLite index
snapshot              writes the snapshot, and makes every refusal that concerns files
workspace             one side of a comparison
"""
