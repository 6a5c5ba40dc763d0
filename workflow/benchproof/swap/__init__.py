"""The order-swap audit: does a pairwise judge favour a position?"""
