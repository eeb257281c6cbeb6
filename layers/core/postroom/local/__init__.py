"""Deploying from this machine: to AWS, or to an emulator on loopback."""
