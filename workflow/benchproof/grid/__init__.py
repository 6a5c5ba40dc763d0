"""The grid audit: is a model tuned to a famous prompt?"""
