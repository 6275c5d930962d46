"""The trusted part of Memory CI: standard library only, and it runs only the pinned `syn`."""
