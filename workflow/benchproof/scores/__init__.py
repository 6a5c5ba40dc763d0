"""The audit of scores: is the order real, and does the log bear it out?"""
