"""Figure style, findings, the HTML report and LaTeX."""
