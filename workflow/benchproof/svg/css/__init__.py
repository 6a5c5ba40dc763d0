"""Resolve a drawing's CSS into the plain attributes that resvg understands."""
