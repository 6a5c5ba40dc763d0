"""Finding, cleaning and rendering a model's SVG."""
